// A failure is usually in one function or type, reached through layers of host code and templates.
// A probe is a new kernel that uses it directly, so that one step can remove all those layers.
#include "reproducer/steps/reduce/worker/program.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

namespace gpurepro::reducer {
namespace {

using namespace clang;

/// What each function calls, directly or not.
class CallGraph {
public:
  explicit CallGraph(const Program &program) {
    for (const FunctionDecl *function : program.compiledFunctions)
      if (auto *device = function->getAttr<CUDADeviceAttr>();
          isKernel(function) ||
          (device && !device->isImplicit() &&
           (!function->hasAttr<CUDAHostAttr>() || function->getAttr<CUDAHostAttr>()->isImplicit())))
        costOf(function);
    for (const auto &[function, cost] : costs)
      onDevice.insert(function);
    onDevice.insert(classes.begin(), classes.end());
  }

  /// Whether device code uses the function or the class.
  bool runsOnDevice(const Decl *used) const { return onDevice.contains(used); }

  /// Its size with all its callees inlined, so it is above each of theirs.
  double costOf(const FunctionDecl *function) {
    if (auto [known, isNew] = costs.try_emplace(function); !isNew)
      return known->second;
    double cost = 1;
    for (const ParmVarDecl *parameter : function->parameters())
      addClass(parameter->getType());
    llvm::SetVector<const FunctionDecl *> callees;
    auto visit = [&](const Stmt *node) {
      if (auto *value = dyn_cast<Expr>(node); value && !value->getType().isNull())
        addClass(value->getType());
      const Decl *named = nullptr;
      if (auto *use = dyn_cast<DeclRefExpr>(node))
        named = use->getDecl();
      else if (auto *member = dyn_cast<MemberExpr>(node))
        named = member->getMemberDecl();
      else if (auto *construction = dyn_cast<CXXConstructExpr>(node))
        named = construction->getConstructor();
      if (auto *callee = dyn_cast_if_present<FunctionDecl>(named);
          callee && callee->getDefinition())
        callees.insert(callee->getDefinition());
      return ++cost > 0;
    };
    walk(function->getBody(), visit);
    if (auto *constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer *initializer : constructor->inits())
        walk(initializer->getInit(), visit);
    for (const FunctionDecl *callee : callees)
      cost += costOf(callee);
    return costs[function] = cost;
  }

private:
  void addClass(QualType type) {
    const CXXRecordDecl *record =
        type.getNonReferenceType()->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
    if (!record || !record->hasDefinition() || !classes.insert(record->getDefinition()).second)
      return;
    for (const FieldDecl *field : record->getDefinition()->fields())
      addClass(field->getType());
    for (const CXXBaseSpecifier &base : record->bases())
      addClass(base.getType());
  }

  llvm::DenseMap<const FunctionDecl *, double> costs;
  llvm::DenseSet<const Decl *> classes;
  llvm::DenseSet<const Decl *> onDevice;
};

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

  /// `head` is all that comes before the parameters.
  std::string text(const std::string &head) {
    walk(statement, [&](const Stmt *node) { return bindOperand(node), true; });
    for (const DeclContext *scope = function; scope && !scope->isFileContext();
         scope = scope->getParent())
      bindScope(scope);
    Edit patches = storeResults();
    Run inside = isa<CompoundStmt>(statement) ? Run{run.first + 1, run.end - 1} : run;
    return head + "(" + llvm::join(parameters, ", ") + ") {\n" + preamble +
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
        variable->isUsableInConstantExpressions(program.context) && variable->getInit() &&
        !variable->getInit()->isValueDependent() && variable->evaluateValue())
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

bool isAssignable(const CXXRecordDecl *record) {
  return record->hasDefinition() && !record->isLambda() && record->hasTrivialCopyAssignment() &&
         llvm::none_of(record->fields(), [](const FieldDecl *field) {
           return field->getType()->isReferenceType() || field->getType().isConstQualified();
         });
}

class Prober {
public:
  explicit Prober(const Program &program) : calls(program), program(program) {}

  /// Instantiates a kernel template by taking its address.
  void instantiate(const FunctionDecl *kernel) {
    add(kernel, calls.costOf(kernel),
        "auto " + nameFor(kernel, "_instance") + " = " + plainName(kernel).str() +
            argumentsText(program, kernel) + ";");
  }

  void outline(const FunctionDecl *function, const Stmt *statement) {
    if (program.runOf(statement))
      add(function, statement == function->getBody() ? calls.costOf(function) : 0,
          Outliner(program, function, statement).text(headFor(function)));
  }

  /// Calls a function with the probe's parameters, and stores what it returns.
  void call(const FunctionDecl *function) {
    auto *method = dyn_cast<CXXMethodDecl>(function);
    Strings parameters, arguments;
    for (const ParmVarDecl *parameter : function->parameters()) {
      std::string name = plainName(parameter).str();
      if (name.empty() || parameter->isParameterPack() ||
          llvm::is_contained({"self", "result"}, name) ||
          llvm::count_if(function->parameters(),
                         [&](auto *other) { return plainName(other) == name; }) > 1)
        name = "arg" + std::to_string(arguments.size());
      QualType type = parameter->getType(), value = type.getNonReferenceType();
      parameters.push_back(program.spell(type->isScalarType() ? type : referenceTo(value), name));
      bool moves = type->isRValueReferenceType() ||
                   (type->isRecordType() && !type.isTriviallyCopyableType(program.context));
      arguments.push_back(moves ? "(" + program.spell(value) + " &&)" + name : name);
    }
    std::string callee = function->getNameAsString() + argumentsText(program, function);
    QualType result = function->getReturnType();
    if (isa<CXXConstructorDecl>(function)) {
      result = program.context.getCanonicalTagType(method->getParent());
      callee = program.spell(result);
    } else if (method && method->isStatic()) {
      callee =
          program.spell(program.context.getCanonicalTagType(method->getParent())) + "::" + callee;
    } else if (method) {
      parameters.push_back(
          program.spell(referenceTo(method->getFunctionObjectParameterType()), "self"));
      callee =
          "self." + (isa<CXXConversionDecl>(method) ? "operator " + program.spell(result) : callee);
    }
    std::string store = storeOf(result, parameters);
    add(function, calls.costOf(function),
        headFor(function) + "(" + llvm::join(parameters, ", ") + ") { " + store + callee + "(" +
            llvm::join(arguments, ", ") + "); }");
  }

  void copy(const CXXRecordDecl *record) {
    add(record, std::distance(record->field_begin(), record->field_end()),
        "__global__ void " + nameFor(record, "_kernel") + "(" + reference(record, "to") + ", " +
            reference(record, "from") + ") { to = from; }");
    if (record->hasNonTrivialDefaultConstructor())
      add(record, std::distance(record->field_begin(), record->field_end()),
          "__global__ void " + nameFor(record, "_kernel") + "(" + reference(record, "to") +
              ") { to = " + program.spell(program.context.getCanonicalTagType(record)) + "(); }");
  }

  std::vector<Probe> cheapestFirst() {
    std::vector<Probe> sorted;
    // Spelling out its types makes a probe long, and all are parsed together.
    size_t room = 1'500'000;
    for (Probe &probe : llvm::make_second_range(probes))
      if (probe.text.size() < room / 20) {
        room -= probe.text.size();
        sorted.push_back(std::move(probe));
      }
    return sorted;
  }

  CallGraph calls;

private:
  QualType referenceTo(QualType type) const { return program.context.getLValueReferenceType(type); }

  std::string headFor(const FunctionDecl *function) {
    return calls.runsOnDevice(function) ? "__global__ void " + nameFor(function, "_kernel")
                                        : "void " + nameFor(function, "_caller");
  }

  /// Adds a parameter for a result, so that the optimizer keeps the call.
  std::string storeOf(QualType type, Strings &parameters) const {
    if (type->isVoidType() || type->isRValueReferenceType() ||
        (type->isRecordType() && !isAssignable(type->getAsCXXRecordDecl())))
      return "";
    QualType stored = type->isReferenceType()
                          ? program.context.getPointerType(type.getNonReferenceType())
                          : type.getCanonicalType().getUnqualifiedType();
    parameters.push_back(program.spell(referenceTo(stored), "result"));
    return type->isReferenceType() ? "result = &" : "result = ";
  }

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
  void add(const Decl *subject, double cost, std::string text) {
    if (!program.runOf(subject->getSourceRange()) || StringRef(text).contains(" at all:"))
      return;
    std::string before;
    for (const DeclContext *scope = subject->getDeclContext(); scope; scope = scope->getParent())
      if (auto *space = dyn_cast<NamespaceDecl>(scope)) {
        before.insert(0, "namespace " + plainName(space).str() + " {\n");
        text += "\n}";
      }
    probes.emplace(cost, Probe{"\n" + before + text + "\n", before.size() + 1});
  }

  const Program &program;
  std::multimap<double, Probe> probes;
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

std::vector<Probe> probesOf(const Program &program, Probing probing, std::optional<size_t> hint) {
  // A copy of its body gives a smaller result than a call, but seldom compiles in a library.
  bool copiesBodies = program.tokens.size() < 20'000;
  Prober prober(program);
  for (const FunctionDecl *function : program.compiledFunctions) {
    auto *method = dyn_cast<CXXMethodDecl>(function);
    bool isLambda = method && method->getParent()->isLambda();
    if (const Stmt *statement =
            hint ? statementAt(program, function->getBody(), program.tokens.indexAt(*hint))
                 : nullptr)
      prober.outline(function, statement);
    if (isa<CXXDestructorDecl>(function) ||
        (isKernel(function) && !function->isTemplateInstantiation()) ||
        (probing == Probing::Device && !prober.calls.runsOnDevice(function)))
      continue;
    if (isLambda || (copiesBodies && !isa<CXXConstructorDecl>(function)))
      prober.outline(function, function->getBody());
    if (isKernel(function))
      prober.instantiate(function);
    else if (!isLambda && !function->isMain() &&
             (method || !function->getLexicalDeclContext()->isRecord()))
      prober.call(function);
  }
  for (const CXXRecordDecl *record : program.compiledClasses)
    if (isAssignable(record) && !record->field_empty() && prober.calls.runsOnDevice(record))
      prober.copy(record);
  return prober.cheapestFirst();
}

Edit openingOf(const Program &program) {
  const Tokens &tokens = program.tokens;
  Edit edit;
  for (size_t index = 0; index < tokens.size(); ++index)
    if (tokens[index] == "private" || tokens[index] == "protected")
      edit.push_back(replacing(tokens, {index, index + 1}, "public"));
  for (const NamedDecl *declaration : program.declarations)
    if (auto *record = dyn_cast<CXXRecordDecl>(declaration); record && record->isClass())
      if (std::optional<Run> key = program.runOf(record->getInnerLocStart());
          key && tokens[key->first] == "class")
        edit.push_back(replacing(tokens, *key, "struct"));
  return edit;
}

} // namespace gpurepro::reducer
