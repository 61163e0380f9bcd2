//! End-to-end tests that drive the saaga binary.
