// A failure is usually in one function or type, reached through layers of host code and templates.
// A probe is a new kernel that uses it directly, so that one step can remove all those layers.
#include "reproducer/steps/reduce/worker/program.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

namespace gpurepro::reducer {
namespace {

using namespace clang;

bool runsOnDevice(const FunctionDecl *function) {
  return isKernel(function) || function->hasAttr<CUDADeviceAttr>();
}

std::string argumentsText(const Program &program, const FunctionDecl *function) {
  const TemplateArgumentList *arguments = function->getTemplateSpecializationArgs();
  return arguments ? "<" + program.spell(TemplateArgument(arguments->asArray())) + ">" : "";
}

/// Copies a statement into a new function, whose parameters are the variables that it uses.
class Outliner {
public:
  Outliner(const Program &program, const FunctionDecl *function, const Stmt *statement)
      : program(program), function(function), statement(statement),
        run(*program.wholeStatement(statement)) {}

  std::string text(const std::string &name) {
    walk(statement, [&](const Stmt *node) { return bindOperand(node), true; });
    for (const DeclContext *scope = function; scope && !scope->isFileContext();
         scope = scope->getParent())
      bindScope(scope);
    Edit patches = storeResults();
    Run inside = isa<CompoundStmt>(statement) ? Run{run.first + 1, run.end - 1} : run;
    return (runsOnDevice(function) ? "__global__ void " : "void ") + name + "(" +
           llvm::join(parameters, ", ") + ") {\n" + preamble +
           (inside.first < inside.end ? program.textOf(inside, patches) : "") + "\n}";
  }

private:
  bool mentions(const NamedDecl *declaration) {
    return llvm::any_of(program.mentionsOf(plainName(declaration)),
                        [&](size_t index) { return run.contains(index); }) &&
           isOutside(declaration) && bound.insert(plainName(declaration)).second;
  }

  bool isOutside(const Decl *declaration) const {
    std::optional<Run> place = program.runOf(declaration->getLocation());
    return !place || !run.contains(place->first);
  }

  void bindOperand(const Stmt *node) {
    const ValueDecl *named = nullptr;
    if (auto *use = dyn_cast<DeclRefExpr>(node))
      named = dyn_cast<VarDecl>(use->getDecl());
    if (auto *member = dyn_cast<MemberExpr>(node); member && member->isImplicitAccess())
      named = dyn_cast<FieldDecl>(member->getMemberDecl());
    if (!named || named->getDeclContext()->isFileContext() ||
        isa<LinkageSpecDecl>(named->getDeclContext()) || !mentions(named))
      return;
    auto *variable = dyn_cast<VarDecl>(named);
    QualType type = named->getType();
    if (variable && type->isIntegerType() &&
        variable->isUsableInConstantExpressions(program.context) && variable->evaluateValue())
      define("constexpr auto ", named,
             variable->evaluateValue()->getAsString(program.context, type));
    else if (isa<ParmVarDecl>(named) || type->isReferenceType() || type->isPointerType())
      parameters.push_back(program.spell(type, plainName(named)));
    else // What is stored through a reference cannot be optimized away.
      parameters.push_back(
          program.spell(program.context.getLValueReferenceType(type), plainName(named)));
  }

  void define(StringRef keyword, const NamedDecl *name, StringRef value) {
    preamble += (keyword + plainName(name) + " = " + value + ";\n").str();
  }

  void bindTemplate(const TemplateDecl *pattern, const TemplateArgumentList &arguments) {
    for (auto [parameter, argument] :
         llvm::zip(*pattern->getTemplateParameters(), arguments.asArray()))
      if (mentions(parameter))
        define(isa<TemplateTypeParmDecl>(parameter) ? "using " : "constexpr auto ", parameter,
               program.spell(argument));
  }

  /// Defines the aliases and template parameters of `scope` that the statement uses.
  void bindScope(const DeclContext *scope) {
    for (const Decl *declaration : scope->decls())
      if (auto *alias = dyn_cast<TypedefNameDecl>(declaration); alias && mentions(alias))
        define("using ", alias, program.spell(alias->getUnderlyingType()));
    if (auto *instance = dyn_cast<FunctionDecl>(scope); instance && instance->getPrimaryTemplate())
      bindTemplate(instance->getPrimaryTemplate(), *instance->getTemplateSpecializationArgs());
    if (auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(scope))
      bindTemplate(instance->getSpecializedTemplate(), instance->getTemplateArgs());
  }

  Edit storeResults() {
    Edit patches;
    std::string result =
        StringRef(program.textOf(run)).contains("result") ? program.freshName("out") : "result";
    for (const ReturnStmt *exit : returnsIn(statement)) {
      std::optional<Run> whole = program.wholeStatement(exit);
      if (!whole || !exit->getRetValue() || function->getReturnType()->isVoidType())
        continue;
      bool isLast = whole->end + 1 >= run.end;
      patches.push_back(replacing(program.tokens, {whole->first, whole->first + 1},
                                  (isLast ? "" : "{ ") + result + " = "));
      if (!isLast)
        patches.push_back(replacing(program.tokens, {whole->end - 1, whole->end}, "; return; }"));
    }
    QualType type = function->getReturnType().getNonReferenceType().getUnqualifiedType();
    if (!patches.empty())
      parameters.push_back(program.spell(program.context.getLValueReferenceType(type), result));
    return patches;
  }

  const Program &program;
  const FunctionDecl *function;
  const Stmt *statement;
  Run run;
  llvm::DenseSet<StringRef> bound;
  Strings parameters;
  std::string preamble;
};

class Prober {
public:
  explicit Prober(const Program &program) : program(program) {}

  /// Instantiates a kernel template by taking its address.
  void instantiate(const FunctionDecl *kernel) {
    add(kernel, kernel->getSourceRange(),
        "auto " + nameFor(kernel, "_instance") + " = " + plainName(kernel).str() +
            argumentsText(program, kernel) + ";");
  }

  void outline(const FunctionDecl *function, const Stmt *statement) {
    if (program.runOf(statement))
      add(function, statement->getSourceRange(),
          Outliner(program, function, statement).text(nameFor(function, "_kernel")));
  }

  /// Calls a member function, for a body that cannot be copied out of its class.
  void call(const CXXMethodDecl *method) {
    Strings parameters = {reference(method->getParent(), "self")};
    Strings arguments;
    for (const ParmVarDecl *parameter : method->parameters()) {
      arguments.push_back(plainName(parameter).empty() ? "arg" + std::to_string(arguments.size())
                                                       : plainName(parameter).str());
      parameters.push_back(program.spell(parameter->getType(), arguments.back()));
    }
    std::string store;
    if (QualType type = method->getReturnType().getNonReferenceType(); !type->isVoidType()) {
      parameters.push_back(program.spell(type.getUnqualifiedType(), "&result"));
      store = "result = ";
    }
    add(method, method->getSourceRange(),
        "__global__ void " + nameFor(method, "_kernel") + "(" + llvm::join(parameters, ", ") +
            ") { " + store + "self." + method->getNameAsString() + argumentsText(program, method) +
            "(" + llvm::join(arguments, ", ") + "); }");
  }

  void copy(const CXXRecordDecl *record) {
    add(record, record->getSourceRange(),
        "__global__ void " + nameFor(record, "_kernel") + "(" + reference(record, "to") + ", " +
            reference(record, "from") + ") { to = from; }");
  }

  std::vector<Probe> probes;

private:
  std::string reference(const CXXRecordDecl *record, const std::string &name) const {
    return program.spell(program.context.getCanonicalTagType(record), "&" + name);
  }

  /// Returns a unique name, since several probes are compiled together.
  std::string nameFor(const Decl *subject, StringRef suffix) {
    StringRef name;
    for (; name.empty() && !isa<TranslationUnitDecl>(subject);
         subject = cast<Decl>(subject->getDeclContext()))
      if (auto *named = dyn_cast<NamedDecl>(subject))
        name = plainName(named);
    name.consume_back(suffix);
    std::string wanted = name.lower() + suffix.str();
    unsigned twins = names[wanted]++;
    return program.freshName(twins ? wanted + std::to_string(twins + 1) : wanted);
  }

  /// Adds a probe for the end of the file, wrapped in the namespaces that enclose `subject`.
  void add(const Decl *subject, SourceRange range, std::string text) {
    std::optional<Run> run = program.runOf(range);
    if (!run || StringRef(text).contains("(lambda at"))
      return;
    for (const DeclContext *scope = subject->getDeclContext(); scope; scope = scope->getParent())
      if (auto *space = dyn_cast<NamespaceDecl>(scope))
        text = "namespace " + plainName(space).str() + " {\n" + text + "\n}";
    Patch place = replacing(program.tokens, *run);
    probes.push_back({"\n" + text + "\n", place.begin, place.end});
  }

  const Program &program;
  llvm::StringMap<unsigned> names;
};

/// The innermost statement of a block that holds `token`.
const Stmt *statementAt(const Program &program, const Stmt *body, size_t token) {
  const Stmt *found = nullptr;
  walk(body, [&](const Stmt *node) {
    if (auto *block = dyn_cast<CompoundStmt>(node))
      for (const Stmt *statement : block->body())
        if (auto run = program.runOf(statement); run && run->contains(token))
          found = statement;
    return !isa<Expr>(node);
  });
  return found;
}

} // namespace

std::vector<Probe> probesOf(const Program &program, std::optional<size_t> hint) {
  Prober prober(program);
  for (const FunctionDecl *function : program.compiledFunctions)
    if (const Stmt *statement =
            hint ? statementAt(program, function->getBody(), program.tokens.indexAt(*hint))
                 : nullptr)
      prober.outline(function, statement);
  for (const FunctionDecl *function : program.compiledFunctions)
    if (isKernel(function) && function->isTemplateInstantiation())
      prober.instantiate(function);
  for (const FunctionDecl *function : program.compiledFunctions) {
    if (!runsOnDevice(function) || isa<CXXConstructorDecl, CXXDestructorDecl>(function))
      continue;
    if (!isKernel(function) || function->isTemplateInstantiation())
      prober.outline(function, function->getBody());
    if (auto *method = dyn_cast<CXXMethodDecl>(function);
        method && !method->getParent()->isLambda())
      prober.call(method);
  }
  for (const CXXRecordDecl *record : program.compiledClasses)
    if (!record->isLambda() && !record->field_empty())
      prober.copy(record);
  return std::move(prober.probes);
}

} // namespace gpurepro::reducer
