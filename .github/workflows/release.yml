name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      # Against an old C library, so that the binaries also run on Gradescope's images.
      - name: Build
        run: docker run --rm --user "$(id -u)" --volume "$PWD:/work" --workdir /work rust:1-bullseye cargo build --release --locked
      - name: Try and pack
        run: |
          target/release/gabarito grade --sandbox require --format text
          archive="gabarito-$(uname -m)-linux.tar.gz"
          tar -czf "$archive" LICENSE-MIT LICENSE-APACHE -C target/release gabarito
          sha256sum "$archive" >"$archive.sha256"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: gabarito-*.tar.gz*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" gabarito-* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
