//! The valuesd program.

fn main() {}
