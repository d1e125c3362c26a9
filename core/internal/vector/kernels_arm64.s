//go:build !purego

#include "textflag.h"
#include "../num/arm64.h"

#define QUERY(r) VLD1.P 64(r), [V16.H8, V17.H8, V18.H8, V19.H8]

#define EIGHT(levels, query, low, high) MULADD(levels, query, low); MULADD2(levels, query, high)

// Adds the products of one block of a row with the query in V16 to V19 to two sums.
#define ROW(r, low, high) \
	VLD1.P 32(r), [V20.B16, V21.B16]; \
	WIDEN(20, 22); WIDEN2(20, 23); WIDEN(21, 24); WIDEN2(21, 25); \
	EIGHT(22, 16, low, high); EIGHT(23, 17, low, high); EIGHT(24, 18, low, high); EIGHT(25, 19, low, high)

#define PAIRWISE(a, b) VADDP b.S4, a.S4, a.S4

TEXT ·scan4SIMD(SB), NOSPLIT, $0-48
	MOVD rows+0(FP), R0
	MOVD scales+8(FP), R1
	MOVD q+16(FP), R2
	MOVD out+24(FP), R3
	MOVD quads+32(FP), R4
	MOVD stride+40(FP), R5

quads:
	ZERO8
	ADD  R5, R0, R8
	ADD  R5, R8, R9
	ADD  R5, R9, R10
	MOVD R2, R6
	MOVD R5, R7

blocks:
	QUERY(R6)
	ROW(R0, 0, 1); ROW(R8, 2, 3); ROW(R9, 4, 5); ROW(R10, 6, 7)
	SUBS $32, R7
	BNE  blocks

	PAIRWISE(V0, V1); PAIRWISE(V2, V3); PAIRWISE(V4, V5); PAIRWISE(V6, V7)
	PAIRWISE(V0, V2); PAIRWISE(V4, V6); PAIRWISE(V0, V4)
	VLD1.P 16(R1), [V1.S4]
	TOFLOAT4(0, 0); FMUL4(0, 1, 0)
	VST1.P [V0.S4], 16(R3)
	MOVD   R10, R0
	SUBS   $1, R4
	BNE    quads
	RET

TEXT ·dotSIMD(SB), NOSPLIT, $0-28
	MOVD row+0(FP), R0
	MOVD q+8(FP), R1
	MOVD stride+16(FP), R2
	ZERO(V0); ZERO(V1)

blocks:
	QUERY(R1)
	ROW(R0, 0, 1)
	SUBS $32, R2
	BNE  blocks

	VADD  V1.S4, V0.S4, V0.S4
	VADDV V0.S4, V0
	VMOV  V0.S[0], R0
	MOVW  R0, ret+24(FP)
	RET

// Adds the weight in V7 times the levels of 16 codes to 16 sums.
#define ADD16(codes) \
	VTBL   codes.B16, [V6.B16], V2.B16; \
	VLD1   (R0), [V16.S4, V17.S4, V18.S4, V19.S4]; \
	WIDEN(2, 3); WIDEN2(2, 4); EIGHT(3, 7, 16, 17); EIGHT(4, 7, 18, 19); \
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], 64(R0)

TEXT ·addCodesSIMD(SB), NOSPLIT, $0-40
	MOVD  sum+0(FP), R0
	MOVD  codes+8(FP), R1
	MOVD  levels+16(FP), R2
	MOVD  blocks+24(FP), R3
	MOVD  weight+32(FP), R4
	VLD1  (R2), [V6.B16]
	VDUP  R4, V7.H8
	VMOVI $15, V5.B16

blocks:
	VLD1.P 16(R1), [V0.B16]
	VUSHR  $4, V0.B16, V1.B16
	VAND   V5.B16, V0.B16, V0.B16
	ADD16(V0)
	ADD16(V1)
	SUBS   $1, R3
	BNE    blocks
	RET

TEXT ·skipSIMD(SB), NOSPLIT, $0-32
	MOVD  values+0(FP), R0
	MOVD  blocks+8(FP), R1
	MOVD  floor+16(FP), R2
	VLD1R (R2), [V4.S4]
	MOVD  ZR, R3

blocks:
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	FOVER4(0, 4, 0); FOVER4(1, 4, 1); FOVER4(2, 4, 2); FOVER4(3, 4, 3)
	VORR   V1.B16, V0.B16, V0.B16
	VORR   V3.B16, V2.B16, V2.B16
	VORR   V2.B16, V0.B16, V0.B16
	VADDV  V0.S4, V0
	VMOV   V0.S[0], R4
	CBNZ   R4, found
	ADD    $1, R3
	CMP    R1, R3
	BNE    blocks

found:
	MOVD R3, ret+24(FP)
	RET
