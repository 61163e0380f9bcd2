//! REAPER tools: Track Management.
