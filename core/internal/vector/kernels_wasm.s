//go:build !purego && go1.27

#include "textflag.h"
#include "../num/wasm.h"

#define LANES(v) \
	Get v; I32x4ExtractLane $0, $0; Get v; I32x4ExtractLane $0, $1; I32Add; \
	Get v; I32x4ExtractLane $0, $2; Get v; I32x4ExtractLane $0, $3; I32Add; I32Add

// Adds the products of 16 values of a row with the query in V4 and V5 to sum. With more at a time, V8 spills its registers.
#define ROW(r, sum) \
	WIDEN(r, 0); Get V4; I32x4DotI16x8S; WIDEN(r, 8); Get V5; I32x4DotI16x8S; I32x4Add; \
	Get sum; I32x4Add; Set sum; STEP(r, 16)

#define QUERY(r) LOAD(r, 0); Set V4; LOAD(r, 16); Set V5; STEP(r, 32)

// Leaves the total of a's lanes in lanes 0 and 2, and that of b's in lanes 1 and 3.
#define TOTALS(a, b) \
	Get a; Get a; I32Const $32; I64x2ShrU; I32x4Add; \
	Get b; Get b; I32Const $32; I64x2Shl; I32x4Add; \
	Get V6; V128Bitselect; Tee a; Get a; Get V7; I8x16Swizzle; I32x4Add

#define CONSTANT(low, high, v) I64Const $low; I64x2Splat; I64Const $high; I64x2ReplaceLane $0, $1; Set v

TEXT ·scan4SIMD(SB), NOSPLIT, $0-48
	MOVD rows+0(FP), R0
	MOVD scales+8(FP), R1
	MOVD q+16(FP), R2
	MOVD out+24(FP), R3
	MOVD quads+32(FP), R4
	MOVD stride+40(FP), R5
	CONSTANT(0xffffffff, 0xffffffff, V6)                 // lanes 0 and 2
	CONSTANT(0x0f0e0d0c0b0a0908, 0x0706050403020100, V7) // swaps the halves
	CONSTANT(-1, 0, V8)                                  // lanes 0 and 1
	Loop
		ZERO(V0); ZERO(V1); ZERO(V2); ZERO(V3)
		Get R0; Get R5; I64Add; Tee R7; Tee R8
		Get R5; I64Add; Tee R9
		Get R5; I64Add; Set R10
		Get R2; Set R6
		Loop
			QUERY(R6)
			ROW(R0, V0); ROW(R8, V1); ROW(R9, V2); ROW(R10, V3)
			Get R0; Get R7; I64Ne; BrIf $0
		End
		AT(R3); TOTALS(V0, V1); TOTALS(V2, V3); Get V8; V128Bitselect
		F32x4ConvertI32x4S; LOAD(R1, 0); F32x4Mul; STORE(0)
		Get R10; Set R0
		STEP(R1, 16); STEP(R3, 16)
		REPEAT(R4, 1)
	End
	RET

TEXT ·dotSIMD(SB), NOSPLIT, $0-28
	MOVD row+0(FP), R0
	MOVD q+8(FP), R1
	MOVD stride+16(FP), R2
	ZERO(V0)
	Loop
		QUERY(R1)
		ROW(R0, V0)
		REPEAT(R2, 16)
	End
	Get SP; LANES(V0); I32Store ret+24(FP)
	RET

// Adds the weight in V7 times the eight levels in V3 to eight sums.
#define ADD8(at) \
	AT(R0); LOAD(R0, at); Get V3; Get V7; I32x4ExtmulLowI16x8S; I32x4Add; STORE(at); \
	AT(R0); LOAD(R0, (at+16)); Get V3; Get V7; I32x4ExtmulHighI16x8S; I32x4Add; STORE((at+16))

#define ADD16(codes, at) \
	Get V6; Get codes; Get V5; V128And; I8x16Swizzle; Set V2; \
	Get V2; I16x8ExtendLowI8x16S; Set V3; ADD8(at); \
	Get V2; I16x8ExtendHighI8x16S; Set V3; ADD8((at+32))

TEXT ·addCodesSIMD(SB), NOSPLIT, $0-40
	MOVD sum+0(FP), R0
	MOVD codes+8(FP), R1
	MOVD levels+16(FP), R2
	MOVD blocks+24(FP), R3
	MOVD weight+32(FP), R4
	LOAD(R2, 0); Set V6
	AT(R4); I16x8Splat; Set V7
	I32Const $15; I8x16Splat; Set V5
	Loop
		LOAD(R1, 0); Tee V0
		I32Const $4; I16x8ShrU; Set V1
		ADD16(V0, 0)
		ADD16(V1, 64)
		STEP(R0, 128); STEP(R1, 16)
		REPEAT(R3, 1)
	End
	RET

#define OVER(at) LOAD(R0, at); Get V0; F32x4Gt

TEXT ·skipSIMD(SB), NOSPLIT, $0-32
	MOVD values+0(FP), R0
	MOVD blocks+8(FP), R1
	MOVD floor+16(FP), R2
	SPLAT(R2, 0); Set V0
	Get R1; Set R3
	Block
		Loop
			OVER(0); OVER(16); V128Or; OVER(32); OVER(48); V128Or; V128Or
			V128AnyTrue; BrIf $1
			STEP(R0, 64)
			REPEAT(R3, 1)
		End
	End
	Get SP; Get R1; Get R3; I64Sub; I64Store ret+24(FP)
	RET
