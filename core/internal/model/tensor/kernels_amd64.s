//go:build !purego

#include "textflag.h"

// Adds one row's pair of inputs times the weights of two panels, in Y8 and Y9, to its sums.
#define PAIR(at, first, second) \
	VPBROADCASTD at, Y10; \
	VPMADDWD     Y8, Y10, Y11; \
	VPMADDWD     Y9, Y10, Y12; \
	VPADDD       Y11, first, first; \
	VPADDD       Y12, second, second

#define SCALE(sum, at) \
	VCVTDQ2PS sum, sum; \
	VMULPS    at(R8), sum, sum; \
	VMULPS    Y10, sum, sum; \
	VADDPS    at(R9), sum, sum; \
	VMOVUPS   sum, at(AX)

#define FINISH(row, first, second) \
	VBROADCASTSS (4*row)(R10), Y10; \
	SCALE(first, 0); \
	SCALE(second, 32); \
	LEAQ         (AX)(R13*4), AX

#define ZERO4(a, b, c, d) VPXOR a, a, a; VPXOR b, b, b; VPXOR c, c, c; VPXOR d, d, d

TEXT ·productSIMD(SB), NOSPLIT, $0-72
	MOVQ out+0(FP), DI
	MOVQ weights+16(FP), SI
	MOVQ scales+24(FP), R8
	MOVQ bias+32(FP), R9
	MOVQ rowScales+40(FP), R10
	MOVQ k+56(FP), DX
	MOVQ n+64(FP), R13
	MOVQ R13, CX
	LEAQ (DX)(DX*2), R11

panels:
	ZERO4(Y0, Y1, Y2, Y3)
	ZERO4(Y4, Y5, Y6, Y7)
	MOVQ in+8(FP), BX
	MOVQ DX, AX

pairs:
	VPMOVSXBW (SI), Y8
	VPMOVSXBW (SI)(DX*8), Y9
	PAIR((BX), Y0, Y1)
	PAIR((BX)(DX*2), Y2, Y3)
	PAIR((BX)(DX*4), Y4, Y5)
	PAIR((BX)(R11*2), Y6, Y7)
	ADDQ      $16, SI
	ADDQ      $4, BX
	SUBQ      $2, AX
	JNZ       pairs

	MOVQ DI, AX
	FINISH(0, Y0, Y1)
	FINISH(1, Y2, Y3)
	FINISH(2, Y4, Y5)
	FINISH(3, Y6, Y7)
	LEAQ (SI)(DX*8), SI
	ADDQ $64, DI
	ADDQ $64, R8
	ADDQ $64, R9
	SUBQ $16, CX
	JNZ  panels
	VZEROUPPER
	RET

#define MIX(at, sum) VMULPS at(SI), Y4, Y5; VADDPS Y5, sum, sum
#define PUT(sum, at) VMULPS Y4, sum, sum; VMOVUPS sum, at(DI)

TEXT ·mixSIMD(SB), NOSPLIT, $0-48
	MOVQ out+0(FP), DI
	MOVQ weights+8(FP), BX
	MOVQ rows+16(FP), SI
	MOVQ scale+24(FP), AX
	MOVQ count+32(FP), CX
	MOVQ stride+40(FP), DX
	ZERO4(Y0, Y1, Y2, Y3)

row:
	VBROADCASTSS (BX), Y4
	MIX(0, Y0)
	MIX(32, Y1)
	MIX(64, Y2)
	MIX(96, Y3)
	ADDQ         $4, BX
	LEAQ         (SI)(DX*4), SI
	DECQ         CX
	JNZ          row

	VBROADCASTSS (AX), Y4
	PUT(Y0, 0)
	PUT(Y1, 32)
	PUT(Y2, 64)
	PUT(Y3, 96)
	VZEROUPPER
	RET

// The kernels below go through rows eight values at a time, with AX as the place and CX as the length.
#define NEXT(label) ADDQ $8, AX; CMPQ AX, CX; JNE label
#define FOLD(op, y, x, to) VEXTRACTF128 $1, y, X3; op X3, x, x; VMOVUPS x, to

TEXT ·extremesSIMD(SB), NOSPLIT, $0-24
	MOVQ    x+0(FP), SI
	MOVQ    found+8(FP), DI
	MOVQ    n+16(FP), CX
	XORQ    AX, AX
	VMOVUPS (SI), Y0
	VMOVUPS (SI), Y1

values:
	VMINPS (SI)(AX*4), Y0, Y0
	VMAXPS (SI)(AX*4), Y1, Y1
	NEXT(values)
	FOLD(VMINPS, Y0, X0, (DI))
	FOLD(VMAXPS, Y1, X1, 16(DI))
	VZEROUPPER
	RET

TEXT ·quantiseSIMD(SB), NOSPLIT, $0-32
	MOVQ         out+0(FP), DI
	MOVQ         x+8(FP), SI
	MOVQ         scale+16(FP), AX
	VBROADCASTSS (AX), Y1
	MOVQ         n+24(FP), CX
	XORQ         AX, AX

values:
	VMULPS    (SI)(AX*4), Y1, Y0
	VCVTPS2DQ Y0, Y0
	FOLD(VPACKSSDW, Y0, X0, (DI)(AX*2))
	NEXT(values)
	VZEROUPPER
	RET

TEXT ·addRowsSIMD(SB), NOSPLIT, $0-32
	MOVQ x+0(FP), SI
	MOVQ y+8(FP), BX
	MOVQ sums+16(FP), DI
	MOVQ n+24(FP), CX
	XORQ AX, AX
	ZERO4(Y0, Y1, Y2, Y3)

values:
	VMOVUPS (SI)(AX*4), Y2
	VADDPS  (BX)(AX*4), Y2, Y2
	VMOVUPS Y2, (SI)(AX*4)
	VADDPS  Y2, Y0, Y0
	VMULPS  Y2, Y2, Y2
	VADDPS  Y2, Y1, Y1
	NEXT(values)
	FOLD(VADDPS, Y0, X0, (DI))
	FOLD(VADDPS, Y1, X1, 16(DI))
	VZEROUPPER
	RET

TEXT ·normaliseSIMD(SB), NOSPLIT, $0-40
	MOVQ         x+0(FP), SI
	MOVQ         gain+8(FP), BX
	MOVQ         bias+16(FP), DX
	MOVQ         meanAndScale+24(FP), AX
	VBROADCASTSS (AX), Y1
	VBROADCASTSS 4(AX), Y2
	MOVQ         n+32(FP), CX
	XORQ         AX, AX

values:
	VMOVUPS (SI)(AX*4), Y0
	VSUBPS  Y1, Y0, Y0
	VMULPS  Y2, Y0, Y0
	VMULPS  (BX)(AX*4), Y0, Y0
	VADDPS  (DX)(AX*4), Y0, Y0
	VMOVUPS Y0, (SI)(AX*4)
	NEXT(values)
	VZEROUPPER
	RET

// Y6 to Y15 hold the ten numbers of a curve.
#define CURVE(c) \
	VBROADCASTSS 0(c), Y6; VBROADCASTSS 4(c), Y7; VBROADCASTSS 8(c), Y8; VBROADCASTSS 12(c), Y9; \
	VBROADCASTSS 16(c), Y10; VBROADCASTSS 20(c), Y11; VBROADCASTSS 24(c), Y12; VBROADCASTSS 28(c), Y13; \
	VBROADCASTSS 32(c), Y14; VBROADCASTSS 36(c), Y15

// Y2 becomes 2 to the power Y0.
#define EXP2 \
	VMAXPS Y6, Y0, Y0; VMINPS Y7, Y0, Y0; \
	VADDPS Y8, Y0, Y1; VSUBPS Y8, Y1, Y2; VSUBPS Y2, Y0, Y0; \
	VMULPS Y0, Y9, Y2; VADDPS Y10, Y2, Y2; \
	VMULPS Y0, Y2, Y2; VADDPS Y11, Y2, Y2; \
	VMULPS Y0, Y2, Y2; VADDPS Y12, Y2, Y2; \
	VMULPS Y0, Y2, Y2; VADDPS Y13, Y2, Y2; \
	VPSLLD $23, Y1, Y1; VPADDD Y1, Y2, Y2

TEXT ·geluSIMD(SB), NOSPLIT, $0-24
	MOVQ x+0(FP), SI
	MOVQ c+8(FP), AX
	MOVQ n+16(FP), CX
	CURVE(AX)
	XORQ AX, AX

values:
	VMOVUPS (SI)(AX*4), Y4
	VMULPS  Y4, Y4, Y0
	VMULPS  Y15, Y0, Y0
	VADDPS  Y14, Y0, Y0
	VMULPS  Y4, Y0, Y0
	EXP2
	VADDPS  Y13, Y2, Y2
	VDIVPS  Y2, Y4, Y4
	VMOVUPS Y4, (SI)(AX*4)
	NEXT(values)
	VZEROUPPER
	RET

TEXT ·exponentialsSIMD(SB), NOSPLIT, $0-32
	MOVQ  x+0(FP), SI
	MOVQ  c+8(FP), AX
	MOVQ  sums+16(FP), DI
	MOVQ  n+24(FP), CX
	CURVE(AX)
	XORQ  AX, AX
	VPXOR Y4, Y4, Y4

values:
	VADDPS  (SI)(AX*4), Y14, Y0
	VMULPS  Y15, Y0, Y0
	EXP2
	VMOVUPS Y2, (SI)(AX*4)
	VADDPS  Y2, Y4, Y4
	NEXT(values)
	FOLD(VADDPS, Y4, X4, (DI))
	VZEROUPPER
	RET
