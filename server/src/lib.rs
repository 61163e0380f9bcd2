//! An MCP server that gives an AI agent a music studio and a slide editor.
