#!/bin/sh
# Gradescope runs this once, when it builds the autograder's image.
set -eu
cd "$(dirname "$0")"
sh .gabarito/tools.sh
if [ -f .gabarito/install.sh ]; then
    if ! grep -q "^source=.*\.tar\.gz'*$" .gabarito/install.sh && ! command -v cargo >/dev/null; then
        curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --profile minimal
        PATH="$HOME/.cargo/bin:$PATH"
    fi
    sh .gabarito/install.sh
fi
chmod +x .gabarito/bin/gabarito
.gabarito/bin/gabarito doctor || echo "See the lines above for what does not work in this image."
