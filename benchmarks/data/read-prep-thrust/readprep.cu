// readprep: trims and filters sequencing reads before alignment.
//
//   readprep [options] input.fastq output.fastq

#include <seqkit/fastq.cuh>
#include <seqkit/kmers.cuh>
#include <seqkit/trimming.cuh>

#include <cstdio>
#include <fstream>
#include <map>

namespace {

constexpr int kKmerLength = 10;
constexpr std::size_t kBatchBases = std::size_t{64} << 20;
constexpr const char* kTruSeq = "AGATCGGAAGAGC";

struct Options {
  std::string input;
  std::string output;
  seqkit::trim::Settings trim;
  bool phred64 = false;
  std::size_t top = 10;
};

Options parse_options(int argc, char** argv) {
  Options options;
  options.trim.adapter = seqkit::trim::Adapter::parse(kTruSeq);
  std::vector<std::string> files;

  for (int i = 1; i < argc; ++i) {
    const std::string arg = argv[i];
    auto value = [&]() -> std::string {
      if (++i == argc) throw std::invalid_argument(arg + " needs a value");
      return argv[i];
    };
    if (arg == "--adapter") {
      options.trim.adapter = seqkit::trim::Adapter::parse(value());
    } else if (arg == "--cutoff") {
      options.trim.cutoff = std::stoi(value());
    } else if (arg == "--min-length") {
      options.trim.min_length = std::stoi(value());
    } else if (arg == "--max-errors") {
      options.trim.max_errors = std::stof(value());
    } else if (arg == "--top") {
      options.top = std::stoul(value());
    } else if (arg == "--phred64") {
      options.phred64 = true;
    } else if (arg.starts_with("--")) {
      throw std::invalid_argument("unknown option " + arg);
    } else {
      files.push_back(arg);
    }
  }
  if (files.size() != 2) throw std::invalid_argument("expected an input and an output file");
  options.input = files[0];
  options.output = files[1];
  return options;
}

double percent(unsigned long long part, unsigned long long whole) {
  return whole == 0 ? 0.0 : 100.0 * part / whole;
}

void print_summary(const seqkit::trim::Totals& seen, const seqkit::trim::Totals& kept) {
  std::printf("reads kept  %llu (%.1f%%)\n", kept.reads, percent(kept.reads, seen.reads));
  std::printf("bases kept  %llu (%.1f%%)\n", kept.bases, percent(kept.bases, seen.bases));
  std::printf("GC content  %.1f%%\n", percent(kept.strong, kept.bases));
}

void print_timings(const seqkit::StageClock& clock) {
  std::map<std::string, double> by_stage;
  for (const auto& [stage, ms] : clock.laps()) by_stage[stage] += ms;
  for (const auto& [stage, ms] : by_stage) {
    std::fprintf(stderr, "%-8s %9.2f ms\n", stage.c_str(), ms);
  }
}

template <class Encoding>
void process(const Options& options) {
  std::ifstream in(options.input);
  if (!in) throw std::runtime_error("cannot read " + options.input);
  std::ofstream out(options.output);
  if (!out) throw std::runtime_error("cannot write " + options.output);

  seqkit::FastqReader reader(in);
  seqkit::StageClock clock;
  seqkit::kmer::Table<kKmerLength> table;
  seqkit::trim::Totals seen, kept;
  const seqkit::ProgressHook progress([&options](unsigned long long reads) {
    std::fprintf(stderr, "%s: %llu reads\n", options.input.c_str(), reads);
  });

  for (auto host = reader.next(kBatchBases); host.size() > 0; host = reader.next(kBatchBases)) {
    const auto batch = clock.measure("upload", [&] { return seqkit::DeviceBatch(host); });
    const auto trimmed =
        clock.measure("trim", [&] { return seqkit::trim::run<Encoding>(batch, options.trim); });
    seen.reads += clock.measure("k-mers", [&] { return table.add(batch, trimmed.spans); });
    seen.bases += host.bases.size();
    kept = kept + trimmed.totals;

    std::vector<seqkit::Span> spans(host.size());
    thrust::copy(trimmed.spans.begin(), trimmed.spans.end(), spans.begin());
    for (int i = 0; i < host.size(); ++i) {
      if (spans[i].size() > 0) host.write(out, i, spans[i]);
    }
    progress(seen.reads);
  }
  if (!out.flush()) throw std::runtime_error("cannot write " + options.output);

  print_summary(seen, kept);
  std::printf("distinct %d-mers  %zu\n", kKmerLength, table.distinct());
  for (const auto& entry : table.most_common(options.top)) {
    std::printf("  %s  %u\n", entry.text.c_str(), entry.count);
  }
  print_timings(clock);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const Options options = parse_options(argc, argv);
    if (options.phred64) {
      process<seqkit::phred::Legacy>(options);
    } else {
      process<seqkit::phred::Sanger>(options);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "readprep: %s\n", error.what());
    return 1;
  }
  return 0;
}
