CARGO ?= cargo
TARGET := $(or $(CARGO_TARGET_DIR),target)
GABARITO ?= $(TARGET)/release/gabarito
OUT ?= results

# These reach the recipes through the environment and unexpanded, so any path works.
PASSED := SUBMISSION EXERCISE CASE CLASS FILE OUT
$(foreach name,$(PASSED),$(eval override $(name) := $$(value $(name))))
export $(PASSED)
RUN = "$(GABARITO)"
CHOICE = $${EXERCISE:+--exercise "$$EXERCISE"} $${CASE:+--case "$$CASE"} $(ARGS)

.PHONY: help build grade hunt class term demo check review test bench dist

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.*## /\1|/p' Makefile | awk -F'|' '{ printf "  make %-7s %s\n", $$1, $$2 }'
	@echo 'EXERCISE=NAME and CASE=GLOB narrow a run; ARGS="--lang pt" passes other flags.'

build: ## Build the grader
	@[ -x $(RUN) ] || echo 'Building the grader; the first time takes a few minutes.' >&2
	@$(CARGO) build --release --locked --quiet

grade: build ## Grade SUBMISSION=./a.out (or a source, folder or zip); with none, the references
	@$(RUN) grade $(CHOICE) $${SUBMISSION:+-- "$$SUBMISSION"}

hunt: build ## Search for a small input on which SUBMISSION=... is wrong
	@$(RUN) hunt $(CHOICE) -- "$${SUBMISSION:?name a program: make hunt SUBMISSION=./a.out}"

class: build ## Grade the folder or download CLASS=... into OUT=results
	@$(RUN) class $(CHOICE) --out "$$OUT" -- "$${CLASS:-$${SUBMISSION:?name the class: make class CLASS=moodle.zip}}"

term: build ## Grade the term in FILE=term.toml into OUT=results
	@$(RUN) term --out "$$OUT" $(ARGS) -- "$${FILE:-term.toml}"

demo: build ## Grade the example term, and print the path of its page
	@$(RUN) term docs/example-term/term.toml --sandbox auto --out target/demo-term $(ARGS)

check: build ## Audit the course: goldens, references, right and known-wrong programs
	@$(RUN) check $(CHOICE)

review: ## Regenerate stale goldens and review them, installing cargo-insta if it is missing
	@$(CARGO) insta --version >/dev/null 2>&1 || $(CARGO) install cargo-insta --locked
	$(CARGO) insta test --test goldens --review --include-ignored

test: ## Run the tests; those that need a missing tool are skipped by name
	$(CARGO) test --workspace --locked --no-fail-fast

bench: ## Measure every figure in the docs; BENCH=runner, or another name in benches/, picks one part
	$(CARGO) bench --locked $(if $(BENCH),--bench $(BENCH),--bench '*')

ARCH = $(shell uname -m)
ARCHIVE = gabarito-$(ARCH)-linux.tar.gz
MATURIN ?= $(TARGET)/maturin/bin/maturin

$(TARGET)/maturin/bin/maturin:
	python3 -m venv "$(TARGET)/maturin"
	"$(TARGET)/maturin/bin/pip" install --quiet maturin==1.17.1

# Linked statically, so that it runs on any Linux, whatever its C library.
dist: $(MATURIN) ## Build a self-contained Linux binary and a wheel for pipx, into dist/
	RUSTFLAGS='-C target-feature=+crt-static' "$(MATURIN)" build --profile dist --target $(ARCH)-unknown-linux-gnu \
		--compatibility manylinux_2_17 --out dist
	tar -czf dist/$(ARCHIVE) LICENSE-MIT LICENSE-APACHE -C "$(TARGET)/$(ARCH)-unknown-linux-gnu/dist" gabarito
	cd dist && sha256sum $(ARCHIVE) >$(ARCHIVE).sha256
