#pragma once

#include "engine.h"
#include "recto/io/record.h"
#include "recto/io/result_file.h"

namespace recto::cli {

// A command that gives one record for each page.
struct RecordJob {
  Provenance settings;     // its own options that change a record
  Record::Fields example;  // the fields of a record, with any values
  DecodeOptions decoding;
  std::function<Record::Fields(Context&, const Image&)> read;  // on any worker
  std::function<void(const Record&)> observe = nullptr;        // in order, once it is written
};

InputFiles input_files(const InputOptions& input);

// Reads the input, writes the records, and gives the exit status.
int write_records(const Engine& engine, const InputOptions& input, const OutputOptions& output,
                  const RecordJob& job);

}  // namespace recto::cli
