//! What a chart's templates can ask of the outside.

use super::Inputs;
use crate::template::Host;

pub(crate) struct ChartHost<'a> {
    pub inputs: &'a Inputs,
    pub reads_cluster: bool,
}

impl Host for ChartHost<'_> {}
