# Tests on each system, and packages for a version tag.
# The ignored tests need reference material that is not in the repository, so only .ci/run runs them.
name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - run: rustup default 1.95
      - run: cargo fmt --all --check
      - run: cargo test --workspace --locked
      - run: cargo clippy --workspace --locked --all-targets -- -D warnings

      - name: Package
        if: github.ref_type == 'tag'
        shell: bash
        run: |
          cargo build --release --locked -p saaga
          npm install --global @anthropic-ai/mcpb@2.1.2
          python -m scripts.package
      - uses: actions/upload-artifact@v4
        if: github.ref_type == 'tag'
        with:
          name: saaga-${{ matrix.os }}
          path: target/dist
