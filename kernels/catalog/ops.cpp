// The catalog: TensorFlow 2.20's generated kernels, but for digamma, polygamma and zeta.
#include "kernels/catalog/formula.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::kernels {
namespace {

using enum Operands;
using enum Unroll;
using Ops = std::vector<Op>;

constexpr Tolerance exact = {0};
/// A few roundings.
constexpr Tolerance rounded = {8};
/// The loosest bound that OpenCL, and so ROCm, sets for these functions. CUDA's are tighter.
constexpr Tolerance library = {16};
/// A sum of library functions.
constexpr Tolerance composite = {64, 1};

Formula onlyTo(unsigned outputs, Formula formula) {
  formula.outputs = outputs;
  return formula;
}

// NOLINTBEGIN(bugprone-signed-char-misuse): i8 is a number here.
// clang-format off

#define MATH(NAME) FORMULA(Floats, library, "%r = math." #NAME " %x", NAME(x))
#define COMPLEX_MATH(NAME) FORMULA(Complexes, composite, "%r = complex." #NAME " %x", NAME(x))
#define TIMES_I "%re = complex.re %x; %im = complex.im %x; %negated = arith.negf %im : $P;" \
                "%turned = complex.create %negated, %re;"

Ops functions() { return {
  {"acos",  One, {"", "F", ""}, 256, None, {MATH(acos)}},
  {"acosh", One, {"", "F", ""}, 256, None, {MATH(acosh)}},
  {"asin",  One, {"", "F", ""}, 256, None, {MATH(asin)}},
  {"asinh", One, {"", "F", ""}, 256, None, {MATH(asinh)}},
  {"atan",  One, {"", "F", ""}, 256, Four, {MATH(atan)}},
  {"atanh", One, {"", "F", ""}, 256, Four, {MATH(atanh)}},
  {"tanh",  One, {"", "F", ""}, 256, Four, {MATH(tanh)}},
  {"cos",   One, {"", "F", "C"}, 256, None, {MATH(cos), COMPLEX_MATH(cos)}},
  {"sin",   One, {"", "F", "C"}, 256, None, {MATH(sin), COMPLEX_MATH(sin)}},
  {"tan",   One, {"", "F", "C"}, 256, None, {MATH(tan), COMPLEX_MATH(tan)}},
  {"cosh",  One, {"", "F", "C"}, 256, None, {MATH(cosh),
    FORMULA(Complexes, composite, TIMES_I "%r = complex.cos %turned", cosh(x))}},
  {"sinh",  One, {"", "F", "C"}, 256, None, {MATH(sinh),
    FORMULA(Complexes, composite, TIMES_I "%sine = complex.sin %turned; %a = complex.re %sine;"
      "%b = complex.im %sine; %minusA = arith.negf %a : $P; %r = complex.create %b, %minusA",
      sinh(x))}},
  {"exp",   One, {"", "", "F C"}, 256, Four, {MATH(exp), COMPLEX_MATH(exp)}},
  {"expm1", One, {"", "", "F"}, 256, Four, {MATH(expm1)}},
  {"log",   One, {"", "", "F"}, 256, Four, {MATH(log)}},
  {"log1p", One, {"", "", "F"}, 256, Four, {MATH(log1p)}},
  {"erf",   One, {"", "", "F"}, 256, Four, {MATH(erf)}},
  {"erfc",  One, {"", "", "F"}, 256, Four, {MATH(erfc)}},
  {"sqrt",  One, {"", "", "F"}, 256, Four, {MATH(sqrt)}},
  {"rsqrt", One, {"", "", "F"}, 256, Four, {
    FORMULA(Floats, library, "%r = math.rsqrt %x", T(1) / sqrt(x))}},
  {"lgamma", One, {"", "", "F"}, 256, None, {FORMULA(Floats, composite, lgammaBody, lgamma(x))}},
  {"atan2", Two, {"", "", "F"}, 256, Four, {
    FORMULA(Floats, library, "%r = math.atan2 %x, %y", atan2(x, y))}},
};}

#define NEAREST FORMULA(Floats, exact, "%near = math.roundeven %x; %r = arith.addf %near, %zero", \
                        rint(x) + T(0))

Ops roundingAndSigns() { return {
  {"ceil",  One, {"", "", "F"}, 256, Four, {FORMULA(Floats, exact, "%r = math.ceil %x", ceil(x))}},
  {"floor", One, {"", "", "F"}, 256, Four, {FORMULA(Floats, exact, "%r = math.floor %x", floor(x))}},
  {"rint",  One, {"", "", "F"}, 1024, None, {NEAREST}},
  {"round", One, {"", "", "F i32 i64"}, 1024, None, {NEAREST, FORMULA(Integers, exact, "%x", x)}},
  {"abs", One, {"", "F i64", "i8 i16"}, 256, Four, {
    FORMULA(Floats, exact, "%r = math.absf %x", fabs(x)),
    FORMULA(Signed, exact, "%negated = arith.subi %zero, %x; %r = arith.maxsi %x, %negated",
      x < 0 ? T(0 - U(x)) : x)}},
  {"neg", One, {"", "", "F S C"}, 256, Four, {
    FORMULA(Floats, exact, "%r = arith.negf %x", -x),
    FORMULA(Signed, exact, "%r = arith.subi %zero, %x", 0 - U(x)),
    FORMULA(Complexes, exact, "%r = complex.neg %x", -x)}},
  {"sign", One, {"", "", "F S C"}, 256, Four, {
    FORMULA(Floats, exact, "%signed = arith.cmpf one, %x, %zero; %unit = math.copysign %one, %x;"
      "%r = arith.select %signed, %unit, %x", x < 0 || x > 0 ? copysign(T(1), x) : x),
    FORMULA(Signed, exact, "%low = arith.minsi %x, %one; %r = arith.maxsi %low, %minusOne",
      (x > 0) - (x < 0)),
    FORMULA(Complexes, library, "%r = complex.sign %x", x == T(0) ? x : x / T(abs(x)))}},
  {"next_after", Two, {"", "", "f32 f64"}, 1024, None, {
    FORMULA(Floats, exact, "%from = arith.bitcast %x : $T to $I; %up = arith.cmpf olt, %x, %y;"
      "%positive = arith.cmpf ogt, %x, %zero; %outward = arith.cmpi eq, %up, %positive : i1;"
      "%more = arith.constant 1 : $I; %less = arith.constant -1 : $I;"
      "%step = arith.select %outward, %more, %less : $I; %to = arith.addi %from, %step : $I;"
      "%moved = arith.bitcast %to : $I to $T; %least = arith.bitcast %more : $I to $T;"
      "%tiny = math.copysign %least, %y; %isZero = arith.cmpf oeq, %x, %zero;"
      "%next = arith.select %isZero, %tiny, %moved; %there = arith.cmpf oeq, %x, %y;"
      "%number = arith.select %there, %y, %next; %unordered = arith.cmpf uno, %x, %y;"
      "%nan = arith.addf %x, %y; %r = arith.select %unordered, %nan, %number", nextafter(x, y))}},
};}

#define EQUALITY(FLOAT, INTEGER, COMPLEX, OPERATOR) \
  Two, {"", "F C S i1", ""}, 1024, Four, { \
    FORMULA(Floats, exact, "%r = arith.cmpf " FLOAT ", %x, %y", x OPERATOR y), \
    FORMULA(Integers | Bools, exact, "%r = arith.cmpi " INTEGER ", %x, %y", x OPERATOR y), \
    FORMULA(Complexes, exact, "%r = complex." COMPLEX " %x, %y", x OPERATOR y)}, Result::Bool
#define ORDER(PREDICATE, OPERATOR) \
  Two, {"", "F i8 i16 i64 U", ""}, 1024, Four, { \
    FORMULA(Floats, exact, "%r = arith.cmpf o" PREDICATE ", %x, %y", x OPERATOR y), \
    FORMULA(Signed, exact, "%r = arith.cmpi s" PREDICATE ", %x, %y", x OPERATOR y), \
    FORMULA(Unsigned, exact, "%r = arith.cmpi u" PREDICATE ", %x, %y", x OPERATOR y)}, Result::Bool
#define EXTREME(FLOAT, INTEGER, OPERATOR) \
  Two, {"", "", "F i8 i16 i64 U"}, 1024, Four, { \
    FORMULA(Floats, exact, "%r = arith." FLOAT " %x, %y", x != x || x OPERATOR y ? x : y), \
    FORMULA(Signed, exact, "%r = arith." INTEGER "si %x, %y", x OPERATOR y ? x : y), \
    FORMULA(Unsigned, exact, "%r = arith." INTEGER "ui %x, %y", x OPERATOR y ? x : y)}

Ops comparisons() { return {
  {"equal", EQUALITY("oeq", "eq", "eq", ==)},
  {"not_equal", EQUALITY("une", "ne", "neq", !=)},
  {"less", ORDER("lt", <)},
  {"less_equal", ORDER("le", <=)},
  {"greater", ORDER("gt", >)},
  {"greater_equal", ORDER("ge", >=)},
  {"maximum", EXTREME("maximumf", "max", >)},
  {"minimum", EXTREME("minimumf", "min", <)},
  {"is_finite", One, {"F", "", ""}, 256, Four, {
    FORMULA(Floats, exact, "%r = math.isfinite %x", isfinite(x))}, Result::Bool},
  {"is_inf", One, {"F", "", ""}, 256, Four, {
    FORMULA(Floats, exact, "%infinity = arith.divf %one, %zero; %size = math.absf %x;"
      "%r = arith.cmpf oeq, %size, %infinity", isinf(x))}, Result::Bool},
  {"is_nan", One, {"F", "", ""}, 256, Four, {
    FORMULA(Floats, exact, "%r = arith.cmpf une, %x, %x", x != x)}, Result::Bool},
};}

Ops complexNumbers() { return {
  {"angle", One, {"C", "", ""}, 256, Twice, {
    FORMULA(Complexes, library, "%r = complex.angle %x", arg(x))}, Result::Part},
  {"complex_abs", One, {"C", "", ""}, 256, None, {
    FORMULA(Complexes, library, "%r = complex.abs %x", abs(x))}, Result::Part},
  {"real", One, {"C", "", ""}, 256, None, {
    FORMULA(Complexes, exact, "%r = complex.re %x", real(x))}, Result::Part},
  {"imag", One, {"C", "", ""}, 256, None, {
    FORMULA(Complexes, exact, "%r = complex.im %x", imag(x))}, Result::Part},
  {"conj", One, {"", "", "C"}, 256, Twice, {
    FORMULA(Complexes, exact, "%r = complex.conj %x", conj(x))}},
  {"complex", Two, {"f32 f64", "", ""}, 1024, Twice, {
    FORMULA(Floats, exact, "%r = complex.create %x, %y : complex<$T>", Complex<T>(x, y))},
    Result::Complex},
};}

#define ARITHMETIC(NAME, OPERATOR, COMPLEX_TOLERANCE) \
  FORMULA(Floats, exact, "%r = arith." NAME "f %x, %y", x OPERATOR y), \
  FORMULA(Integers, exact, "%r = arith." NAME "i %x, %y", U(x) OPERATOR U(y)), \
  FORMULA(Complexes, COMPLEX_TOLERANCE, "%r = complex." NAME " %x, %y", x OPERATOR y)
/// Zero where TESTED is zero, and otherwise the %r of the statements.
#define UNLESS_ZERO(TESTED, TOLERANCE, FLOAT, COMPLEX_TOLERANCE, COMPLEX, ...) \
  FORMULA(Floats, TOLERANCE, FLOAT "; %isZero = arith.cmpf oeq, %" #TESTED ", %zero;" \
    "%kept = arith.select %isZero, %" #TESTED ", %r", TESTED == T(0) ? TESTED : __VA_ARGS__), \
  FORMULA(Complexes, COMPLEX_TOLERANCE, COMPLEX "; %isZero = complex.eq %" #TESTED ", %zero;" \
    "%kept = arith.select %isZero, %" #TESTED ", %r", TESTED == T(0) ? TESTED : __VA_ARGS__)

Ops products() { return {
  {"add_v2", Two, {"", "F S C", ""}, 1024, Four, {ARITHMETIC("add", +, exact)}},
  {"sub", Two, {"", "F i32 i64 C", "i8 i16 ui8 ui16"}, 1024, Four, {ARITHMETIC("sub", -, exact)}},
  {"mul", Two, {"", "F S C", ""}, 1024, FourUnlessComplex, {ARITHMETIC("mul", *, rounded)}},
  {"mul_no_nan", Two, {"", "F C", ""}, 1024, FourUnlessComplex, {
    UNLESS_ZERO(y, exact, "%r = arith.mulf %x, %y", rounded, "%r = complex.mul %x, %y", x * y)}},
  {"div_no_nan", Two, {"", "F C", ""}, 1024, None, {
    UNLESS_ZERO(y, exact, "%r = arith.divf %x, %y", library, "%r = complex.div %x, %y", x / y)}},
  {"xdivy", Two, {"", "", "F C"}, 1024, Four, {
    UNLESS_ZERO(x, exact, "%r = arith.divf %x, %y", library, "%r = complex.div %x, %y", x / y)}},
  {"xlogy", Two, {"", "", "F C"}, 1024, FourUnlessComplex, {
    UNLESS_ZERO(x, library, "%log = math.log %y; %r = arith.mulf %x, %log",
      composite, "%log = complex.log %y; %r = complex.mul %x, %log", x * log(y))}},
  {"xlog1py", Two, {"", "", "F C"}, 1024, FourUnlessComplex, {
    UNLESS_ZERO(x, library, "%log = math.log1p %y; %r = arith.mulf %x, %log",
      // MLIR 22's complex.log1p gives 0 at its pole.
      composite, "%sum = complex.add %one, %y; %log = complex.log %sum; %r = complex.mul %x, %log",
      x * log1p(y))}},
  {"square", One, {"", "", "F i8 i16 i64 U"}, 1024, Four, {
    FORMULA(Floats, exact, "%r = arith.mulf %x, %x", x * x),
    FORMULA(Integers, exact, "%r = arith.muli %x, %x", U(x) * U(x))}},
  {"squared_difference", Two, {"", "", "F i64"}, 1024, Four, {
    FORMULA(Floats, exact, "%d = arith.subf %x, %y; %r = arith.mulf %d, %d",
      T(S(x - y)) * T(S(x - y))),
    FORMULA(Integers, exact, "%d = arith.subi %x, %y; %r = arith.muli %d, %d",
      (U(x) - U(y)) * (U(x) - U(y)))}},
  {"pow", Two, {"", "", "F i8 i16 i64"}, 1024, None, {
    FORMULA(Floats, library, "%r = math.powf %x, %y", pow(x, y)),
    FORMULA(Signed, exact, "%loop:2 = scf.for %bit = %zero to %bits step %one "
      "iter_args(%product = %one, %power = %x) -> ($T, $T) : $T {;"
      "%shifted = arith.shrui %y, %bit; %set = arith.trunci %shifted : $T to i1;"
      "%times = arith.muli %product, %power; %next = arith.select %set, %times, %product;"
      "%squared = arith.muli %power, %power; scf.yield %next, %squared : $T, $T; };"
      "%negated = arith.subi %zero, %x; %size = arith.maxsi %x, %negated;"
      "%isUnit = arith.cmpi eq, %size, %one; %upward = arith.cmpi sge, %y, %zero;"
      "%whole = arith.ori %isUnit, %upward : i1; %r = arith.select %whole, %loop#0, %zero",
      [=] { U product = y >= 0 || x == 1 || x == -1; U power = U(x);
            for (U rest = U(y); rest != 0; rest /= 2, power *= power) product *= rest % 2 ? power : 1;
            return product; }())}},
};}

// As in XLA, x / 0 is all ones, x % 0 is x, and the lowest integer over -1 wraps.
#define SIGNED_DIVISOR "%byZero = arith.cmpi eq, %y, %zero; %byMinusOne = arith.cmpi eq, %y, %minusOne;" \
  "%special = arith.ori %byZero, %byMinusOne : i1; %divisor = arith.select %special, %one, %y;"
#define UNSIGNED_DIVISOR "%byZero = arith.cmpi eq, %y, %zero; %divisor = arith.select %byZero, %one, %y;"
#define SIGNED_QUOTIENT SIGNED_DIVISOR "%plain = arith.divsi %x, %divisor;" \
  "%negated = arith.subi %zero, %x; %wrapped = arith.select %byMinusOne, %negated, %plain;" \
  "%q = arith.select %byZero, %minusOne, %wrapped;"
#define QUOTIENT (y == 0 ? T(-1) : y == -1 ? T(0 - U(x)) : T(x / y))
#define SIGNED_DIVISION FORMULA(Signed, exact, SIGNED_QUOTIENT, QUOTIENT)
#define UNSIGNED_DIVISION FORMULA(Unsigned, exact, UNSIGNED_DIVISOR \
  "%plain = arith.divui %x, %divisor; %q = arith.select %byZero, %minusOne, %plain", \
  y == 0 ? T(-1) : T(x / y))
#define FLOORED(REMAINDER) [=] { T r = REMAINDER; return r != 0 && (r < 0) != (y < 0) ? T(r + y) : r; }()

Ops quotients() { return {
  {"div", Two, {"", "F i16 i64 ui8 ui16 C", "i8 ui32 ui64"}, 1024, SixteenBytes, {
    FORMULA(Floats, exact, "%r = arith.divf %x, %y", x / y), SIGNED_DIVISION, UNSIGNED_DIVISION,
    FORMULA(Complexes, library, "%r = complex.div %x, %y", x / y)}},
  {"truncate_div", Two, {"", "", "F i8 ui32 ui64"}, 1024, None, {
    FORMULA(Floats, exact, "%q = arith.divf %x, %y; %down = math.floor %q; %up = math.ceil %q;"
      "%negative = arith.cmpf olt, %q, %zero; %r = arith.select %negative, %up, %down",
      trunc(T(S(x / y)))), SIGNED_DIVISION, UNSIGNED_DIVISION}},
  {"floor_div", Two, {"", "F i16 i64", "i8 ui32 ui64"}, 1024, Four, {
    FORMULA(Floats, exact, "%q = arith.divf %x, %y; %r = math.floor %q", floor(T(S(x / y)))),
    FORMULA(Signed, exact, SIGNED_QUOTIENT "%back = arith.muli %q, %y;"
      "%inexact = arith.cmpi ne, %back, %x; %signs = arith.xori %x, %y;"
      "%differ = arith.cmpi slt, %signs, %zero; %high = arith.andi %inexact, %differ : i1;"
      "%lower = arith.subi %q, %one; %r = arith.select %high, %lower, %q",
      [=] { U q = U(QUOTIENT); return T(q * U(y)) != x && (x < 0) != (y < 0) ? q - 1 : q; }()),
    UNSIGNED_DIVISION}},
  {"floor_mod", Two, {"", "", "F i8 i16 i64 U"}, 1024, Four, {
    FORMULA(Floats, exact, "%rest = arith.remf %x, %y; %some = arith.cmpf une, %rest, %zero;"
      "%a = arith.cmpf olt, %rest, %zero; %b = arith.cmpf olt, %y, %zero;"
      "%differ = arith.xori %a, %b : i1; %off = arith.andi %some, %differ : i1;"
      "%moved = arith.addf %rest, %y; %r = arith.select %off, %moved, %rest", FLOORED(fmod(x, y))),
    FORMULA(Signed, exact, SIGNED_DIVISOR "%plain = arith.remsi %x, %divisor;"
      "%rest = arith.select %byZero, %x, %plain; %some = arith.cmpi ne, %rest, %zero;"
      "%signs = arith.xori %rest, %y; %differ = arith.cmpi slt, %signs, %zero;"
      "%off = arith.andi %some, %differ : i1; %moved = arith.addi %rest, %y;"
      "%r = arith.select %off, %moved, %rest", FLOORED(y == 0 ? x : y == -1 ? 0 : x % y)),
    FORMULA(Unsigned, exact, UNSIGNED_DIVISOR "%plain = arith.remui %x, %divisor;"
      "%r = arith.select %byZero, %x, %plain", y == 0 ? x : x % y)}},
  {"reciprocal", One, {"", "", "F C i64"}, 256, Four, {
    FORMULA(Floats, exact, "%r = arith.divf %one, %x", T(1) / x),
    FORMULA(Signed, exact, "%byZero = arith.cmpi eq, %x, %zero;"
      "%divisor = arith.select %byZero, %minusOne, %x; %r = arith.divsi %one, %divisor",
      x == 0 ? -1 : 1 / x),
    FORMULA(Complexes, library, "%r = complex.div %one, %x", T(1) / x)}},
};}

#define BITWISE(KINDS, NAME, OPERATOR) \
  FORMULA(KINDS, exact, "%r = arith." NAME " %x, %y", x OPERATOR y)
#define SHIFT(NAME) "%fits = arith.cmpi ult, %y, %bits; %shifted = arith." NAME " %x, %y;" \
  "%r = arith.select %fits, %shifted, %zero"

Ops bitsAndLogic() { return {
  {"bitwise_and", Two, {"", "", "S"}, 1024, Four, {BITWISE(Integers, "andi", &)}},
  {"bitwise_or",  Two, {"", "", "S"}, 1024, Four, {BITWISE(Integers, "ori", |)}},
  {"bitwise_xor", Two, {"", "", "S"}, 1024, Four, {BITWISE(Integers, "xori", ^)}},
  {"invert", One, {"", "", "S"}, 1024, Four, {
    FORMULA(Integers, exact, "%r = arith.xori %x, %minusOne", ~x)}},
  {"left_shift", Two, {"", "", "S"}, 1024, Four, {
    FORMULA(Integers, exact, SHIFT("shli"), U(y) < bits ? U(x) << y : 0)}},
  {"right_shift", Two, {"", "", "S U"}, 1024, Four, {
    FORMULA(Signed, exact, "%most = arith.subi %bits, %one; %by = arith.minui %y, %most;"
      "%r = arith.shrsi %x, %by", x >> (U(y) < bits ? U(y) : bits - 1)),
    FORMULA(Unsigned, exact, SHIFT("shrui"), U(y) < bits ? x >> y : 0)}},
  {"logical_and", Two, {"", "", "i1"}, 1024, None, {BITWISE(Bools, "andi", &&)}},
  {"logical_or",  Two, {"", "", "i1"}, 1024, None, {BITWISE(Bools, "ori", ||)}},
  {"logical_not", One, {"", "", "i1"}, 256, None, {
    FORMULA(Bools, exact, "%r = arith.xori %x, %one", !x)}},
};}

Ops activations() { return {
  {"relu", One, {"", "", "F i8 i16 i64 U"}, 256, SixteenBytes, {
    FORMULA(Floats, exact, "%r = arith.maximumf %x, %zero", x <= 0 ? T(0) : x),
    FORMULA(Signed, exact, "%r = arith.maxsi %x, %zero", x < 0 ? T(0) : x),
    FORMULA(Unsigned, exact, "%x", x)}},
  {"relu_grad", TwoArrays, {"", "", "F"}, 256, Four, {
    FORMULA(Floats, exact, "%on = arith.cmpf ogt, %y, %zero; %r = arith.select %on, %x, %zero",
      y > 0 ? x : T(0))}},
  {"elu", One, {"", "", "F"}, 256, None, {
    FORMULA(Floats, library, "%on = arith.cmpf ogt, %x, %zero; %below = math.expm1 %x;"
      "%r = arith.select %on, %x, %below", x > 0 ? x : expm1(x))}},
  {"selu", One, {"", "", "F"}, 256, None, {
    FORMULA(Floats, library, "%scale = arith.constant 1.05070102;"
      "%alpha = arith.constant 1.75809932; %above = arith.mulf %scale, %x; %curve = math.expm1 %x;"
      "%below = arith.mulf %alpha, %curve; %on = arith.cmpf ogt, %x, %zero;"
      "%r = arith.select %on, %above, %below",
      x > 0 ? T(1.05070102) * x : T(1.75809932) * expm1(x))}},
  {"sigmoid", One, {"", "", "F"}, 256, None, {
    FORMULA(Floats, library, "%negated = arith.negf %x; %e = math.exp %negated;"
      "%sum = arith.addf %one, %e; %r = arith.divf %one, %sum", T(1) / (T(1) + T(S(exp(-x)))))}},
  {"softplus", One, {"", "", "F"}, 256, Four, {
    FORMULA(Floats, library, softplusBody, x > 0 ? x + log1p(exp(-x)) : log1p(exp(x)))}},
  {"softsign", One, {"", "", "F"}, 256, Four, {
    FORMULA(Floats, rounded, "%size = math.absf %x; %sum = arith.addf %one, %size;"
      "%r = arith.divf %x, %sum", x / (T(1) + fabs(x)))}},
};}

Ops copies() { return {
  {"cast", One, {"i1 S U F C", "", ""}, 256, None, {
    FORMULA(Reals, exact, castBody, x),
    onlyTo(Reals, FORMULA(Complexes, exact, castBody, real(x))),
    FORMULA(Complexes, exact, castBody, x)}, Result::Any},
  {"select_v2", ConditionAndTwo, {"", "", "i1 S U F C"}, 256, None, {
    FORMULA(Everything, exact, "%r = arith.select %x, %y, %z", x != T(0) ? y : z)}},
  {"zeros_like", One, {"", "", "i1 i8 i16 i64 U F C"}, 1024, None, {
    FORMULA(Everything, exact, "%zero", T(0))}},
  {"ones_like", One, {"", "", "i1 i8 i16 i64 U F C"}, 1024, None, {
    FORMULA(Everything, exact, "%one", T(1))}},
};}
// clang-format on
// NOLINTEND(bugprone-signed-char-misuse)

} // namespace

const std::vector<Op> &opTable() {
  static const Ops table = [] {
    Ops all;
    for (auto group : {functions, roundingAndSigns, comparisons, complexNumbers, products,
                       quotients, bitsAndLogic, activations, copies})
      llvm::append_range(all, group());
    return all;
  }();
  return table;
}

} // namespace gpurepro::kernels
