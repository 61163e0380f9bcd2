//! Tool specs, the registry, services, errors, schemas and the path guard.
