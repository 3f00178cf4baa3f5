#include "kernels/catalog/op.h"

#include "llvm/Support/FormatVariadic.h"

namespace gpurepro::kernels {
namespace {

/// MLIR that converts `value` between two non-complex types and names the result `result`.
std::string convert(const char *result, const std::string &value, Element from, Element to) {
  ElementFacts source = factsOf(from);
  ElementFacts target = factsOf(to);
  if (to == Element::I1 && from != to)
    return llvm::formatv("%none = arith.constant {0} : {1}; {2} = arith.{3}, {4}, %none : {1};",
                         source.kind == Floats ? "0.0" : "0", source.mlir, result,
                         source.kind == Floats ? "cmpf une" : "cmpi ne", value);
  bool widens = target.bytes > source.bytes || (from == Element::I1 && from != to);
  const char *name = "bitcast";
  if ((source.kind == Floats) != (target.kind == Floats))
    name = source.kind == Floats ? (target.kind == Signed ? "fptosi" : "fptoui")
                                 : (source.kind == Signed ? "sitofp" : "uitofp");
  else if (widens)
    name = source.kind == Floats ? "extf" : source.kind == Signed ? "extsi" : "extui";
  else if (target.bytes < source.bytes)
    name = source.kind == Floats ? "truncf" : "trunci";
  return llvm::formatv("{0} = arith.{1} {2} : {3} to {4};", result, name, value, source.mlir,
                       target.mlir);
}

/// Gives every statement the type f64.
std::string inDouble(llvm::StringRef statements) {
  std::string typed;
  for (char letter : statements)
    typed += letter == ';' ? " : f64;" : std::string(1, letter);
  return typed;
}

} // namespace

std::string castBody(Element input, Element output) {
  Element from = factsOf(input).part;
  Element to = factsOf(output).part;
  bool fromComplex = isOneOf(input, Complexes);
  std::string body = fromComplex ? "%re = complex.re %x;" : "";
  body += convert("%real", fromComplex ? "%re" : "%x", from, to);
  if (!isOneOf(output, Complexes))
    return body;
  body += fromComplex ? "%im = complex.im %x;" + convert("%imag", "%im", from, to)
                      : std::string("%imag = arith.constant 0.0 : ") + factsOf(to).mlir + ";";
  return body + "%r = complex.create %real, %imag : " + factsOf(output).mlir;
}

/// MLIR has no lgamma. This is Lanczos's approximation with g = 7, reflected below one half.
std::string lgammaBody(Element input, Element output) {
  std::string body =
      "%unit = arith.constant 1.0; %half = arith.constant 0.5; %shift = arith.constant 7.5;"
      "%pi = arith.constant 3.141592653589793; %logPi = arith.constant 1.1447298858494002;"
      "%logRoot = arith.constant 0.9189385332046728; %tiny = arith.constant 1.0e-100;"
      "%infinity = arith.constant 0x7FF0000000000000; %reflect = arith.cmpf olt, %v, %half;"
      "%minus = arith.negf %v; %less = arith.subf %v, %unit;"
      "%w0 = arith.select %reflect, %minus, %less; %sum0 = arith.constant 0.99999999999980993;";
  unsigned term = 0;
  for (const char *coefficient :
       {"676.5203681218851", "-1259.1392167224028", "771.32342877765313", "-176.61502916214059",
        "12.507343278686905", "-0.13857109526572012", "9.9843695780195716e-6",
        "1.5056327351493116e-7"}) {
    body += llvm::formatv("%k{1} = arith.constant {2}; %w{1} = arith.addf %w{0}, %unit;"
                          "%term{1} = arith.divf %k{1}, %w{1};"
                          "%sum{1} = arith.addf %sum{0}, %term{1};",
                          term, term + 1, coefficient);
    ++term;
  }
  body += "%t = arith.addf %w0, %shift; %logT = math.log %t; %ratio = arith.divf %t, %logT;"
          "%power = arith.addf %w0, %half; %factor = arith.subf %power, %ratio;"
          "%main = arith.mulf %factor, %logT; %logSum = math.log %sum8;"
          "%rest = arith.addf %logSum, %logRoot; %direct = arith.addf %main, %rest;"
          // The logarithm of the sine is split in two, so that subnormal inputs lose nothing.
          "%size = math.absf %v; %whole = math.roundeven %size; %off = arith.subf %size, %whole;"
          "%gap = math.absf %off; %safe = arith.maximumf %gap, %tiny;"
          "%angle = arith.mulf %pi, %safe; %sine = math.sin %angle;"
          "%slope = arith.divf %sine, %safe; %logSlope = math.log %slope; %logGap = math.log %gap;"
          "%logSine = arith.addf %logSlope, %logGap; %over = arith.subf %logPi, %logSine;"
          "%reflected = arith.subf %over, %direct; %number = arith.select %reflect, %reflected, "
          "%direct;"
          "%endless = arith.cmpf oeq, %size, %infinity; %pole = arith.cmpf oeq, %over, %infinity;"
          "%bounded = arith.select %endless, %infinity, %number;"
          "%atPole = arith.select %pole, %infinity, %bounded;"
          "%wide = arith.select %reflect, %atPole, %bounded;";
  return convert("%v", "%x", input, Element::F64) + inDouble(body) +
         convert("%r", "%wide", Element::F64, output);
}

/// Far enough from zero (log(epsilon) + 2), softplus rounds to x or to exp(x).
std::string softplusBody(Element input, Element) {
  const char *limit = input == Element::F16 ? "7.011" : input == Element::F32 ? "13.942" : "34.044";
  return llvm::formatv("%high = arith.constant {0}; %low = arith.negf %high; %e = math.exp %x;"
                       "%middle = math.log1p %e; %small = arith.cmpf olt, %x, %low;"
                       "%below = arith.select %small, %e, %middle;"
                       "%large = arith.cmpf ogt, %x, %high; %r = arith.select %large, %x, %below",
                       limit);
}

} // namespace gpurepro::kernels
