//go:build !purego

#include "textflag.h"
#include "../../num/arm64.h"

#define TIMES(weights, row, i, low, high) MULADDLANE(weights, row, i, low); MULADDLANE2(weights, row, i, high)

// Adds input i of each row, in V12 to V15, times its eight weights to that row's sums.
#define INPUT(weights, i) TIMES(weights, 12, i, 0, 1); TIMES(weights, 13, i, 2, 3); TIMES(weights, 14, i, 4, 5); TIMES(weights, 15, i, 6, 7)

// The load parts each pair's first weights from its second ones.
#define FOUR(i) \
	VLD2.P 32(R2), [V16.B16, V17.B16]; \
	WIDEN(16, 18); WIDEN(17, 19); WIDEN2(16, 20); WIDEN2(17, 21); \
	INPUT(18, i); INPUT(19, (i+1)); INPUT(20, (i+2)); INPUT(21, (i+3))

#define SCALE(sum, scales, bias, to) TOFLOAT4(sum, to); FMUL4(to, scales, to); FMUL4(to, 20, to); FADD4(to, bias, to)

#define FINISH(low, high) \
	VLD1R.P 4(R10), [V20.S4]; \
	SCALE(low, 16, 18, 22); SCALE(high, 17, 19, 23); \
	VST1    [V22.S4, V23.S4], (R9); \
	ADD     R11, R9

TEXT ·productSIMD(SB), NOSPLIT, $0-72
	MOVD out+0(FP), R0
	MOVD in+8(FP), R1
	MOVD weights+16(FP), R2
	MOVD scales+24(FP), R3
	MOVD bias+32(FP), R4
	MOVD rowScales+40(FP), R5
	MOVD k+56(FP), R7
	MOVD n+64(FP), R8
	LSL  $2, R8, R11

panels:
	ZERO8
	MOVD R1, R12
	ADD  R7<<1, R12, R13
	ADD  R7<<1, R13, R14
	ADD  R7<<1, R14, R15
	MOVD R7, R10

inputs:
	VLD1.P 16(R12), [V12.H8]
	VLD1.P 16(R13), [V13.H8]
	VLD1.P 16(R14), [V14.H8]
	VLD1.P 16(R15), [V15.H8]
	FOUR(0)
	FOUR(4)
	SUBS   $8, R10
	BNE    inputs

	VLD1.P 32(R3), [V16.S4, V17.S4]
	VLD1.P 32(R4), [V18.S4, V19.S4]
	MOVD   R0, R9
	MOVD   R5, R10
	FINISH(0, 1); FINISH(2, 3); FINISH(4, 5); FINISH(6, 7)
	ADD    $32, R0
	SUBS   $8, R8
	BNE    panels
	RET

#define MIX(x, sum) FMUL4(x, 8, x); FADD4(sum, x, sum)

TEXT ·mixSIMD(SB), NOSPLIT, $0-48
	MOVD out+0(FP), R0
	MOVD weights+8(FP), R1
	MOVD rows+16(FP), R2
	MOVD scale+24(FP), R3
	MOVD count+32(FP), R4
	MOVD stride+40(FP), R5
	ZERO8

rows:
	VLD1R.P 4(R1), [V8.S4]
	ADD     $64, R2, R6
	VLD1    (R2), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1    (R6), [V20.S4, V21.S4, V22.S4, V23.S4]
	MIX(16, 0); MIX(17, 1); MIX(18, 2); MIX(19, 3); MIX(20, 4); MIX(21, 5); MIX(22, 6); MIX(23, 7)
	ADD     R5<<2, R2
	SUBS    $1, R4
	BNE     rows

	VLD1R  (R3), [V8.S4]
	FMUL4(0, 8, 0); FMUL4(1, 8, 1); FMUL4(2, 8, 2); FMUL4(3, 8, 3); FMUL4(4, 8, 4); FMUL4(5, 8, 5); FMUL4(6, 8, 6); FMUL4(7, 8, 7)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	VST1   [V4.S4, V5.S4, V6.S4, V7.S4], (R0)
	RET

TEXT ·extremesSIMD(SB), NOSPLIT, $0-24
	MOVD x+0(FP), R0
	MOVD found+8(FP), R1
	MOVD n+16(FP), R2
	VLD1 (R0), [V0.S4]
	VLD1 (R0), [V1.S4]

values:
	VLD1.P 32(R0), [V2.S4, V3.S4]
	FMIN4(0, 2, 0); FMIN4(0, 3, 0); FMAX4(1, 2, 1); FMAX4(1, 3, 1)
	SUBS   $8, R2
	BNE    values

	VST1 [V0.S4, V1.S4], (R1)
	RET

TEXT ·quantiseSIMD(SB), NOSPLIT, $0-32
	MOVD  out+0(FP), R0
	MOVD  x+8(FP), R1
	MOVD  scale+16(FP), R2
	MOVD  n+24(FP), R3
	VLD1R (R2), [V2.S4]

values:
	VLD1.P 32(R1), [V0.S4, V1.S4]
	FMUL4(0, 2, 0); FMUL4(1, 2, 1); ROUND4(0, 0); ROUND4(1, 1)
	VUZP1  V1.H8, V0.H8, V0.H8
	VST1.P [V0.H8], 16(R0)
	SUBS   $8, R3
	BNE    values
	RET

#define SUM(x, y, sum, squares) FADD4(x, y, x); FADD4(sum, x, sum); FMUL4(x, x, y); FADD4(squares, y, squares)

TEXT ·addRowsSIMD(SB), NOSPLIT, $0-32
	MOVD x+0(FP), R0
	MOVD y+8(FP), R1
	MOVD sums+16(FP), R2
	MOVD n+24(FP), R3
	ZERO8

values:
	VLD1   (R0), [V4.S4, V5.S4]
	VLD1.P 32(R1), [V6.S4, V7.S4]
	SUM(4, 6, 0, 2); SUM(5, 7, 1, 3)
	VST1.P [V4.S4, V5.S4], 32(R0)
	SUBS   $8, R3
	BNE    values

	FADD4(0, 1, 0); FADD4(2, 3, 1)
	VST1 [V0.S4, V1.S4], (R2)
	RET

TEXT ·normaliseSIMD(SB), NOSPLIT, $0-40
	MOVD    x+0(FP), R0
	MOVD    gain+8(FP), R1
	MOVD    bias+16(FP), R2
	MOVD    meanAndScale+24(FP), R3
	MOVD    n+32(FP), R4
	VLD1R.P 4(R3), [V3.S4]
	VLD1R   (R3), [V4.S4]

values:
	VLD1   (R0), [V0.S4]
	VLD1.P 16(R1), [V1.S4]
	VLD1.P 16(R2), [V2.S4]
	FSUB4(0, 3, 0); FMUL4(0, 4, 0); FMUL4(0, 1, 0); FADD4(0, 2, 0)
	VST1.P [V0.S4], 16(R0)
	SUBS   $4, R4
	BNE    values
	RET

#define NEXT(c, v) VLD1R.P 4(c), [v.S4]

// V16 to V25 hold the ten numbers of a curve.
#define CURVE(c) \
	NEXT(c, V16); NEXT(c, V17); NEXT(c, V18); NEXT(c, V19); NEXT(c, V20); \
	NEXT(c, V21); NEXT(c, V22); NEXT(c, V23); NEXT(c, V24); NEXT(c, V25)

#define TERM(sum, coefficient) FMUL4(sum, 0, 2); FADD4(2, coefficient, 2)

// Raises 2 to the power in V0, and leaves that there.
#define EXP2 \
	FMAX4(0, 16, 0); FMIN4(0, 17, 0); FADD4(0, 18, 1); FSUB4(1, 18, 2); FSUB4(0, 2, 0); \
	TERM(19, 20); TERM(2, 21); TERM(2, 22); TERM(2, 23); \
	VSHL $23, V1.S4, V1.S4; \
	VADD V1.S4, V2.S4, V0.S4

TEXT ·geluSIMD(SB), NOSPLIT, $0-24
	MOVD x+0(FP), R0
	MOVD c+8(FP), R1
	MOVD n+16(FP), R2
	CURVE(R1)

values:
	VLD1   (R0), [V3.S4]
	FMUL4(3, 3, 0); FMUL4(0, 25, 0); FADD4(0, 24, 0); FMUL4(0, 3, 0)
	EXP2
	FADD4(0, 23, 0); FDIV4(3, 0, 0)
	VST1.P [V0.S4], 16(R0)
	SUBS   $4, R2
	BNE    values
	RET

#define RAISE(sum) \
	VLD1   (R0), [V0.S4]; \
	FADD4(0, 24, 0); FMUL4(0, 25, 0); EXP2; FADD4(sum, 0, sum); \
	VST1.P [V0.S4], 16(R0)

TEXT ·exponentialsSIMD(SB), NOSPLIT, $0-32
	MOVD x+0(FP), R0
	MOVD c+8(FP), R1
	MOVD sums+16(FP), R2
	MOVD n+24(FP), R3
	CURVE(R1)
	ZERO(V4); ZERO(V5)

values:
	RAISE(4)
	RAISE(5)
	SUBS $8, R3
	BNE  values

	FADD4(4, 5, 4)
	VST1 [V4.S4], (R2)
	RET
