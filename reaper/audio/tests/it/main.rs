//! Tests of reaper-audio through its public interface.

mod decoding;
