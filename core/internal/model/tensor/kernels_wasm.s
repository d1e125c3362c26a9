//go:build !purego && go1.27

#include "textflag.h"
#include "../../num/wasm.h"

#define ZERO8 ZERO(V0); ZERO(V1); ZERO(V2); ZERO(V3); ZERO(V4); ZERO(V5); ZERO(V6); ZERO(V7)
#define ADVANCE(r, by) Get r; Get by; I64Add; Set r
#define BYTES(r, size) Get r; I64Const $size; I64Mul; Set r

// Adds one row's pair of inputs times a panel's weights, in V8 and V9, to its sums.
#define PAIR(row, low, high) \
	SPLAT(row, 0); Tee V10; Get V8; I32x4DotI16x8S; Get low; I32x4Add; Set low; \
	Get V10; Get V9; I32x4DotI16x8S; Get high; I32x4Add; Set high; STEP(row, 4)

#define SCALE(sum, at) \
	AT(R9); Get sum; F32x4ConvertI32x4S; LOAD(R3, at); F32x4Mul; Get V10; F32x4Mul; LOAD(R4, at); F32x4Add; STORE(at)

#define FINISH(at, low, high) SPLAT(R5, at); Set V10; SCALE(low, 0); SCALE(high, 16); ADVANCE(R9, R11)

#define PAIRS1 PAIR(R9, V0, V1)
#define PAIRS2 PAIRS1; PAIR(R12, V2, V3)
#define PAIRS3 PAIRS2; PAIR(R13, V4, V5)
#define PAIRS4 PAIRS3; PAIR(R14, V6, V7)

// Sums a panel if the tile has this many rows. Unrolling the loop would make V8 spill its registers.
#define PANEL(rows, pairs) \
	Get R6; I64Const $rows; I64Eq; \
	If; \
		Loop; \
			WIDEN(R2, 0); Set V8; WIDEN(R2, 8); Set V9; STEP(R2, 16); \
			pairs; \
			Get R9; Get R10; I64Ne; BrIf $0; \
		End; \
	End

TEXT ·productSIMD(SB), NOSPLIT, $0-72
	MOVD out+0(FP), R0
	MOVD in+8(FP), R1
	MOVD weights+16(FP), R2
	MOVD scales+24(FP), R3
	MOVD bias+32(FP), R4
	MOVD rowScales+40(FP), R5
	MOVD rows+48(FP), R6
	MOVD k+56(FP), R7
	MOVD n+64(FP), R8
	BYTES(R7, 2)
	Get R8; Set R11; BYTES(R11, 4)
	Loop
		ZERO8
		Get R1; Tee R9
		Get R7; I64Add; Tee R10; Tee R12
		Get R7; I64Add; Tee R13
		Get R7; I64Add; Set R14
		PANEL(4, PAIRS4); PANEL(3, PAIRS3); PANEL(2, PAIRS2); PANEL(1, PAIRS1)
		Get R0; Set R9
		FINISH(0, V0, V1); FINISH(4, V2, V3); FINISH(8, V4, V5); FINISH(12, V6, V7)
		STEP(R0, 32); STEP(R3, 32); STEP(R4, 32)
		REPEAT(R8, 8)
	End
	RET

#define MIX(at, sum) LOAD(R2, at); Get V8; F32x4Mul; Get sum; F32x4Add; Set sum
#define PUT(at, sum) AT(R0); Get sum; Get V8; F32x4Mul; STORE(at)

TEXT ·mixSIMD(SB), NOSPLIT, $0-48
	MOVD out+0(FP), R0
	MOVD weights+8(FP), R1
	MOVD rows+16(FP), R2
	MOVD scale+24(FP), R3
	MOVD count+32(FP), R4
	MOVD stride+40(FP), R5
	BYTES(R5, 4)
	ZERO8
	Loop
		SPLAT(R1, 0); Set V8
		MIX(0, V0); MIX(16, V1); MIX(32, V2); MIX(48, V3); MIX(64, V4); MIX(80, V5); MIX(96, V6); MIX(112, V7)
		STEP(R1, 4); ADVANCE(R2, R5)
		REPEAT(R4, 1)
	End
	SPLAT(R3, 0); Set V8
	PUT(0, V0); PUT(16, V1); PUT(32, V2); PUT(48, V3); PUT(64, V4); PUT(80, V5); PUT(96, V6); PUT(112, V7)
	RET

TEXT ·extremesSIMD(SB), NOSPLIT, $0-24
	MOVD x+0(FP), R0
	MOVD found+8(FP), R1
	MOVD n+16(FP), R2
	LOAD(R0, 0); Tee V0; Set V1
	Loop
		LOAD(R0, 0); Set V2; LOAD(R0, 16); Set V3
		Get V2; Get V3; F32x4Pmin; Get V0; F32x4Pmin; Set V0
		Get V2; Get V3; F32x4Pmax; Get V1; F32x4Pmax; Set V1
		STEP(R0, 32)
		REPEAT(R2, 8)
	End
	AT(R1); Get V0; STORE(0)
	AT(R1); Get V1; STORE(16)
	RET

#define ROUNDED(at) LOAD(R1, at); Get V0; F32x4Mul; F32x4Nearest; I32x4TruncSatF32x4S

TEXT ·quantiseSIMD(SB), NOSPLIT, $0-32
	MOVD out+0(FP), R0
	MOVD x+8(FP), R1
	MOVD scale+16(FP), R2
	MOVD n+24(FP), R3
	SPLAT(R2, 0); Set V0
	Loop
		AT(R0); ROUNDED(0); ROUNDED(16); I16x8NarrowI32x4S; STORE(0)
		STEP(R0, 16); STEP(R1, 32)
		REPEAT(R3, 8)
	End
	RET

#define ADD(at, sum, squares) \
	AT(R0); LOAD(R0, at); LOAD(R1, at); F32x4Add; Tee V8; STORE(at); \
	Get V8; Get sum; F32x4Add; Set sum; \
	Get V8; Get V8; F32x4Mul; Get squares; F32x4Add; Set squares

TEXT ·addRowsSIMD(SB), NOSPLIT, $0-32
	MOVD x+0(FP), R0
	MOVD y+8(FP), R1
	MOVD sums+16(FP), R2
	MOVD n+24(FP), R3
	ZERO(V0); ZERO(V1); ZERO(V2); ZERO(V3)
	Loop
		ADD(0, V0, V2); ADD(16, V1, V3)
		STEP(R0, 32); STEP(R1, 32)
		REPEAT(R3, 8)
	End
	AT(R2); Get V0; Get V1; F32x4Add; STORE(0)
	AT(R2); Get V2; Get V3; F32x4Add; STORE(16)
	RET

TEXT ·normaliseSIMD(SB), NOSPLIT, $0-40
	MOVD x+0(FP), R0
	MOVD gain+8(FP), R1
	MOVD bias+16(FP), R2
	MOVD meanAndScale+24(FP), R3
	MOVD n+32(FP), R4
	SPLAT(R3, 0); Set V0
	SPLAT(R3, 4); Set V1
	Loop
		AT(R0); LOAD(R0, 0); Get V0; F32x4Sub; Get V1; F32x4Mul; LOAD(R1, 0); F32x4Mul; LOAD(R2, 0); F32x4Add; STORE(0)
		STEP(R0, 16); STEP(R1, 16); STEP(R2, 16)
		REPEAT(R4, 4)
	End
	RET

// V6 to V15 hold the ten numbers of a curve.
#define CURVE(c) \
	SPLAT(c, 0); Set V6; SPLAT(c, 4); Set V7; SPLAT(c, 8); Set V8; SPLAT(c, 12); Set V9; SPLAT(c, 16); Set V10; \
	SPLAT(c, 20); Set V11; SPLAT(c, 24); Set V12; SPLAT(c, 28); Set V13; SPLAT(c, 32); Set V14; SPLAT(c, 36); Set V15

#define TERM(coefficient) Get V0; F32x4Mul; Get coefficient; F32x4Add

// Raises 2 to the power that is on the stack.
#define EXP2 \
	Get V6; F32x4Pmax; Get V7; F32x4Pmin; Tee V0; Get V8; F32x4Add; Set V1; \
	Get V0; Get V1; Get V8; F32x4Sub; F32x4Sub; Set V0; \
	Get V9; TERM(V10); TERM(V11); TERM(V12); TERM(V13); \
	Get V1; I32Const $23; I32x4Shl; I32x4Add

TEXT ·geluSIMD(SB), NOSPLIT, $0-24
	MOVD x+0(FP), R0
	MOVD c+8(FP), R1
	MOVD n+16(FP), R2
	CURVE(R1)
	Loop
		AT(R0); LOAD(R0, 0); Tee V2
		Get V2; Get V2; F32x4Mul; Get V15; F32x4Mul; Get V14; F32x4Add; Get V2; F32x4Mul
		EXP2; Get V13; F32x4Add; F32x4Div; STORE(0)
		STEP(R0, 16)
		REPEAT(R2, 4)
	End
	RET

#define RAISE(at, sum) \
	AT(R0); LOAD(R0, at); Get V14; F32x4Add; Get V15; F32x4Mul; EXP2; Tee V2; STORE(at); \
	Get V2; Get sum; F32x4Add; Set sum

TEXT ·exponentialsSIMD(SB), NOSPLIT, $0-32
	MOVD x+0(FP), R0
	MOVD c+8(FP), R1
	MOVD sums+16(FP), R2
	MOVD n+24(FP), R3
	CURVE(R1)
	ZERO(V3); ZERO(V4)
	Loop
		RAISE(0, V3); RAISE(16, V4)
		STEP(R0, 32)
		REPEAT(R3, 8)
	End
	AT(R2); Get V3; Get V4; F32x4Add; STORE(0)
	RET
