#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| valuesd::fuzzing::helmfile(input));
