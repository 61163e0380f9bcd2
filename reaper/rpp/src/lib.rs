//! A lossless reader and writer of REAPER project files.
