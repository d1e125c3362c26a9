//go:build !purego

#include "textflag.h"

// Adds the products of 16 values of a row with the query in Y4 to sum.
#define ROW(at, sum) \
	VPMOVSXBW at, Y5; \
	VPMADDWD  Y4, Y5, Y5; \
	VPADDD    Y5, sum, sum

TEXT ·scan4SIMD(SB), NOSPLIT, $0-48
	MOVQ rows+0(FP), SI
	MOVQ scales+8(FP), R8
	MOVQ out+24(FP), DI
	MOVQ quads+32(FP), CX
	MOVQ stride+40(FP), DX
	LEAQ (DX)(DX*2), R9

quad:
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	VPXOR Y2, Y2, Y2
	VPXOR Y3, Y3, Y3
	MOVQ  q+16(FP), BX
	MOVQ  DX, AX

values:
	VMOVDQU (BX), Y4
	ROW((SI), Y0)
	ROW((SI)(DX*1), Y1)
	ROW((SI)(DX*2), Y2)
	ROW((SI)(R9*1), Y3)
	ADDQ    $16, SI
	ADDQ    $32, BX
	SUBQ    $16, AX
	JNZ     values

	VPHADDD      Y1, Y0, Y0
	VPHADDD      Y3, Y2, Y2
	VPHADDD      Y2, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VCVTDQ2PS    X0, X0
	VMULPS       (R8), X0, X0
	VMOVUPS      X0, (DI)
	ADDQ         R9, SI
	ADDQ         $16, R8
	ADDQ         $16, DI
	DECQ         CX
	JNZ          quad
	VZEROUPPER
	RET

TEXT ·dotSIMD(SB), NOSPLIT, $0-28
	MOVQ  row+0(FP), SI
	MOVQ  q+8(FP), BX
	MOVQ  stride+16(FP), AX
	VPXOR Y0, Y0, Y0

values:
	VMOVDQU (BX), Y4
	ROW((SI), Y0)
	ADDQ    $16, SI
	ADDQ    $32, BX
	SUBQ    $16, AX
	JNZ     values

	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPHADDD      X0, X0, X0
	VPHADDD      X0, X0, X0
	VMOVD        X0, AX
	MOVL         AX, ret+24(FP)
	VZEROUPPER
	RET

// Adds the weight in Y7 times the low eight bytes of levels to eight sums.
#define ADD8(levels, at) \
	VPMOVSXBD levels, Y3; \
	VPMULLD   Y7, Y3, Y3; \
	VPADDD    at(DI), Y3, Y3; \
	VMOVDQU   Y3, at(DI)

#define ADD16(codes, at) \
	VPAND   X5, codes, X2; \
	VPSHUFB X2, X6, X2; \
	ADD8(X2, at); \
	VPSRLDQ $8, X2, X2; \
	ADD8(X2, (at+32))

TEXT ·addCodesSIMD(SB), NOSPLIT, $0-40
	MOVQ         sum+0(FP), DI
	MOVQ         codes+8(FP), SI
	MOVQ         levels+16(FP), AX
	VMOVDQU      (AX), X6
	MOVQ         blocks+24(FP), CX
	MOVQ         weight+32(FP), AX
	VMOVQ        AX, X7
	VPBROADCASTD X7, Y7
	MOVQ         $15, AX
	VMOVQ        AX, X5
	VPBROADCASTB X5, X5

block:
	VMOVDQU (SI), X0
	VPSRLW  $4, X0, X1
	ADD16(X0, 0)
	ADD16(X1, 64)
	ADDQ    $16, SI
	ADDQ    $128, DI
	DECQ    CX
	JNZ     block
	VZEROUPPER
	RET

TEXT ·skipSIMD(SB), NOSPLIT, $0-32
	MOVQ         values+0(FP), SI
	MOVQ         blocks+8(FP), CX
	MOVQ         floor+16(FP), AX
	VBROADCASTSS (AX), Y0
	XORQ         AX, AX

block:
	VCMPPS $1, (SI), Y0, Y1
	VCMPPS $1, 32(SI), Y0, Y2
	VORPS  Y1, Y2, Y1
	VPTEST Y1, Y1
	JNZ    done
	ADDQ   $64, SI
	INCQ   AX
	CMPQ   AX, CX
	JNE    block

done:
	MOVQ AX, ret+24(FP)
	VZEROUPPER
	RET
