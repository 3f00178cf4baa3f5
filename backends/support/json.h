// Structs to JSON and back, on LLVM's parser. A struct opts in by listing its fields:
//   static void fields(auto &self, auto field) { field("name", self.name); }
// A key that is absent leaves the field's default, so adding a field keeps old files readable.
#pragma once

#include "backends/support/problem.h"
#include "backends/support/spelling.h"

#include "llvm/Support/JSON.h"

#include <map>
#include <vector>

namespace gpurepro {

namespace json = llvm::json;

namespace detail {
struct IgnoreField {
  void operator()(const char *, const auto &) const {}
};
template <class T>
concept Record = requires(T &value) { T::fields(value, IgnoreField{}); };
/// A type that is stored as the text that it prints.
template <class T>
concept Printed = requires(const T &value) { T::parse(value.text()); };
template <class T>
concept Optional = requires(T &value) { value.has_value(); };
template <class T>
concept Map = requires { typename T::mapped_type; };
template <class T>
concept List = requires(T &value) { value.emplace_back(); };
} // namespace detail

/// Bytes that are not UTF-8 become U+FFFD.
json::Value jsonText(StringRef text);
std::string printJson(const json::Value &value, unsigned indent = 0);

template <class T>
json::Value toJson(const T &value) {
  if constexpr (detail::Record<T>) {
    json::Object object;
    T::fields(value, [&](const char *key, const auto &field) { object[key] = toJson(field); });
    return object;
  } else if constexpr (Spelled<T>) {
    return spell(value);
  } else if constexpr (detail::Printed<T>) {
    return jsonText(value.text());
  } else if constexpr (std::is_same_v<T, std::string>) {
    return jsonText(value);
  } else if constexpr (detail::Optional<T>) {
    return value ? toJson(*value) : json::Value(nullptr);
  } else if constexpr (detail::Map<T>) {
    json::Object object;
    for (const auto &[key, item] : value)
      object[key] = toJson(item);
    return object;
  } else if constexpr (detail::List<T>) {
    json::Array array;
    for (const auto &item : value)
      array.push_back(toJson(item));
    return array;
  } else {
    return value;
  }
}

template <class T>
bool readJson(const json::Value &from, T &into, json::Path path) {
  auto reject = [&](llvm::StringLiteral why) {
    path.report(why);
    return false;
  };
  if constexpr (detail::Record<T> || detail::Map<T>) {
    const json::Object *object = from.getAsObject();
    if (!object)
      return reject("expected an object");
    bool ok = true;
    if constexpr (detail::Record<T>)
      T::fields(into, [&](const char *key, auto &field) {
        const json::Value *item = object->get(key);
        ok = ok && (!item || readJson(*item, field, path.field(key)));
      });
    else
      for (const auto &[key, item] : *object)
        ok = ok && readJson(item, into[key.str()], path.field(key));
    return ok;
  } else if constexpr (Spelled<T>) {
    std::optional<T> parsed = parseEnum<T>(from.getAsString().value_or(""));
    into = parsed.value_or(T{});
    return parsed || reject("unknown name");
  } else if constexpr (detail::Printed<T>) {
    into = T::parse(from.getAsString().value_or(""));
    return from.getAsString() || reject("expected a string");
  } else if constexpr (detail::Optional<T>) {
    into.reset();
    return from.getAsNull() || readJson(from, into.emplace(typename T::value_type{}), path);
  } else if constexpr (detail::List<T>) {
    const json::Array *array = from.getAsArray();
    if (!array)
      return reject("expected an array");
    into.clear();
    for (size_t index = 0; index < array->size(); ++index)
      if (!readJson((*array)[index], into.emplace_back(), path.index(index)))
        return false;
    return true;
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    into = static_cast<T>(from.getAsInteger().value_or(0));
    return from.getAsInteger() || reject("expected an integer");
  } else {
    return json::fromJSON(from, into, path);
  }
}

template <class T>
Expected<T> fromJson(const json::Value &from) {
  json::Path::Root root;
  T value{};
  if (!readJson(from, value, root))
    return root.getError();
  return value;
}

/// Refuses nesting deep enough to overflow the parser's stack.
Expected<json::Value> parseJsonValue(StringRef text);

template <class T>
Expected<T> parseJson(StringRef text) {
  return fromJson<T>(TRY(parseJsonValue(text)));
}

} // namespace gpurepro
