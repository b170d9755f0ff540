name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    # The oldest Ubuntu on offer, so that the binaries also run on Gradescope's images.
    strategy:
      matrix:
        runner: [ubuntu-22.04, ubuntu-22.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - name: Build, try and pack
        run: |
          cargo build --release --locked
          target/release/gabarito grade --sandbox require --format text
          archive="gabarito-$(uname -m)-linux.tar.gz"
          tar -czf "$archive" LICENSE-MIT LICENSE-APACHE -C target/release gabarito
          sha256sum "$archive" >"$archive.sha256"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: gabarito-*.tar.gz*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" gabarito-* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
