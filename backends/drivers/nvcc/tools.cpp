// nvcc's stages, as programs of their own.
#include "backends/drivers/driver.h"
#include "backends/drivers/nvcc/flags.h"

namespace gpurepro {
namespace {

/// Takes PTX by having it assembled first.
class Nvlink : public Driver {
public:
  using Driver::Driver;

  std::vector<Job> jobsFor(const Command &flags, const Input &input) const override {
    Strings arch = architectureFlags(architecturesOf(flags));
    return {{{withFlags({Role::Ptxas, arch}, {"-c", "kernel.ptx", "-o", "kernel.cubin"}),
              withFlags({Role::Nvlink, arch}, {"kernel.cubin", "-o", "output"})},
             "kernel.ptx",
             {{"kernel.ptx", input.text}}}};
  }
};

/// Takes PTX as an image. The one flag, if there is any, is the spelling of `--image` to use.
class Fatbinary : public Driver {
public:
  using Driver::Driver;

  std::vector<Job> jobsFor(const Command &flags, const Input &input) const override {
    std::string image = flags.args.empty() ? "--image" : "-" + flags.args[0];
    return {
        {{{Role::Fatbinary, {"--create=output", image + "=profile=compute_75,file=kernel.ptx"}}},
         "kernel.ptx",
         {{"kernel.ptx", input.text}}}};
  }
};

const RegisterDriver<> cudafe({Role::Cudafe, edgFlags});
const RegisterDriver<> cicc({Role::Cicc, edgFlags});
const RegisterDriver<> ptxas({.role = Role::Ptxas,
                              .flags = ptxasFlags,
                              .architectureFlag = "-arch=",
                              .languages = {Language::Ptx},
                              .isTyped = true,
                              .ladders = {levelsLadder()}});
const RegisterDriver<Nvlink> nvlink(
    {.role = Role::Nvlink, .flags = ptxasFlags, .architectureFlag = "-arch=", .isTyped = true});
const RegisterDriver<Fatbinary>
    fatbinary({.role = Role::Fatbinary, .flags = fatbinaryFlags, .isTyped = true});

} // namespace
} // namespace gpurepro
