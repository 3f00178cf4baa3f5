// usage: PROGRAM LIBNVRTC [OPTION...] SOURCE [-o OUTPUT]
// Compiles SOURCE with that NVRTC library, and prints the library's log. It writes no output.
#include <cstdio>
#include <dlfcn.h>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

template <class... Args>
static int call(void *library, const char *name, Args... args) {
  return reinterpret_cast<int (*)(Args...)>(dlsym(library, name))(args...);
}

int main(int argc, char **argv) {
  constexpr int cannotRun = 125;
  void *library = argc > 2 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (!library) {
    std::fprintf(stderr, "cannot load NVRTC: %s\n", argc > 2 ? dlerror() : "too few arguments");
    return cannotRun;
  }
  std::string name;
  std::vector<const char *> options;
  for (int index = 2; index < argc; ++index) {
    std::string word = argv[index];
    if (word == "-o")
      ++index;
    else if (word[0] != '-' && word.size() > 3 && word.substr(word.size() - 3) == ".cu")
      name = word;
    else
      options.push_back(argv[index]);
  }
  std::ifstream file(name);
  std::string source(std::istreambuf_iterator<char>(file), {});
  void *program = nullptr;
  if (!file || call(library, "nvrtcCreateProgram", &program, source.c_str(), name.c_str(), 0,
                    nullptr, nullptr))
    return cannotRun;
  int result = call(library, "nvrtcCompileProgram", program, static_cast<int>(options.size()),
                    options.data());
  size_t size = 0;
  call(library, "nvrtcGetProgramLogSize", program, &size);
  std::string log(size, '\0');
  call(library, "nvrtcGetProgramLog", program, log.data());
  std::fputs(log.c_str(), stderr);
  return result == 0 ? 0 : 1;
}
