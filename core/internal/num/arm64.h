// NEON instructions that Go 1.26's assembler lacks, by their encodings. Operands are the numbers of V
// registers, with the destination last.

#define OP(code, n, m, d) WORD $((code) | (m)<<16 | (n)<<5 | (d))

// These widen the low or the high 8 bytes to 16 bits each.
#define WIDEN(n, d) OP(0x0F08A400, n, 0, d)
#define WIDEN2(n, d) OP(0x4F08A400, n, 0, d)

// These add the 32-bit products of the low or the high four 16-bit numbers to d.
#define MULADD(n, m, d) OP(0x0E608000, n, m, d)
#define MULADD2(n, m, d) OP(0x4E608000, n, m, d)

// The same, each times one lane of m, which must be under 16.
#define LANE(i) (((i)&4)<<9 | ((i)&3)<<20)
#define MULADDLANE(n, m, i, d) OP(0x0F402000 | LANE(i), n, m, d)
#define MULADDLANE2(n, m, i, d) OP(0x4F402000 | LANE(i), n, m, d)

// On four floats: d = n op m.
#define FADD4(n, m, d) OP(0x4E20D400, n, m, d)
#define FSUB4(n, m, d) OP(0x4EA0D400, n, m, d)
#define FMUL4(n, m, d) OP(0x6E20DC00, n, m, d)
#define FDIV4(n, m, d) OP(0x6E20FC00, n, m, d)
#define FMIN4(n, m, d) OP(0x4EA0F400, n, m, d)
#define FMAX4(n, m, d) OP(0x4E20F400, n, m, d)
#define FOVER4(n, m, d) OP(0x6EA0E400, n, m, d)
#define TOFLOAT4(n, d) OP(0x4E21D800, n, 0, d)
#define ROUND4(n, d) OP(0x4E21A800, n, 0, d)

#define ZERO(v) VEOR v.B16, v.B16, v.B16
#define ZERO8 ZERO(V0); ZERO(V1); ZERO(V2); ZERO(V3); ZERO(V4); ZERO(V5); ZERO(V6); ZERO(V7)
