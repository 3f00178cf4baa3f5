#include "reproducer/reconstruct/reconstruct.h"

#include "reproducer/generator/from_failure.h"
#include "reproducer/reconstruct/reproduce.h"

namespace gpurepro {

Expected<Case> reconstruct(Session &session, const Failure &failure) {
  Case subject = {.failure = failure, .signature = failure.signature};
  Drafts drafts;
  if (failure.signature.kind == FailureKind::Runtime) {
    subject.missing = "a load error needs the program and its GPU; to compare what the program "
                      "holds with what the GPU needs, run `gpurepro explain CASE --binary FILE "
                      "--arch ARCH`";
    return subject;
  }
  if (isGeneratorFailure(failure)) {
    TRY(draftGenerated(session, failure, drafts));
  } else {
    draftExact(session.settings, failure, drafts);
    draftDumped(failure, drafts);
    TRY(draftSynthesized(session, failure, drafts));
  }
  TRY(reproduce(session, subject, std::move(drafts)));
  return subject;
}

} // namespace gpurepro
