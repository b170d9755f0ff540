CARGO ?= cargo
TARGET := $(or $(CARGO_TARGET_DIR),target)
GABARITO ?= $(TARGET)/release/gabarito
OUT ?= results

# Some systems put the name of the machine there.
ifeq ($(origin NAME),environment)
NAME :=
endif

# These reach the recipes through the environment and unexpanded, so any path works.
PASSED := SUBMISSION EXERCISE CASE CLASS FILE OUT NAME TEMPLATE ROSTER
$(foreach name,$(PASSED),$(eval override $(name) := $$(value $(name))))
export $(PASSED)
RUN = "$(GABARITO)"
CHOICE = $${EXERCISE:+--exercise "$$EXERCISE"} $${CASE:+--case "$$CASE"} $(ARGS)

.PHONY: help build build-server grade init bless hunt class term demo serve invite publish demo-server check review test reference bench dist

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{ printf "  make %-12s %s\n", $$1, $$2 }'
	@echo 'EXERCISE=NAME and CASE=GLOB narrow a run; ARGS="--lang pt" passes other flags.'

# The server is compiled only once it is wanted, and from then on it stays in the binary.
HAS_SERVER = $(wildcard $(TARGET)/release/deps/libgabarito_server-*.rlib)
BUILD = $(CARGO) build --release --locked --quiet --package gabarito

build: ## Build the grader
	@[ -x $(RUN) ] || echo 'Building the grader; the first time takes a few minutes.' >&2
	@$(BUILD) $(if $(HAS_SERVER),,--no-default-features)

build-server:
	@[ -n "$(HAS_SERVER)" ] || echo 'Building the server; the first time takes a few minutes.' >&2
	@$(BUILD)

grade: build ## Grade SUBMISSION=./a.out (or a source, folder or zip); with none, the references
	@$(RUN) grade $(CHOICE) $${SUBMISSION:+-- "$$SUBMISSION"}

init: build ## Start the exercise NAME=... in cases/ (TEMPLATE=suite picks its shape), or a term for ROSTER=class.csv
	@[ -z "$$ROSTER" ] || exec $(RUN) init --roster "$$ROSTER" $(ARGS); \
	$(RUN) init $${TEMPLATE:+--template "$$TEMPLATE"} $(ARGS) -- "$${NAME:-$${EXERCISE:?name the exercise: make init NAME=sum}}"

bless: build ## Write the goldens from the references, and show those that are new or changed
	@$(RUN) bless --accept $(CHOICE)

hunt: build ## Search for a small input on which SUBMISSION=... is wrong
	@$(RUN) hunt $(CHOICE) -- "$${SUBMISSION:?name a program: make hunt SUBMISSION=./a.out}"

class: build ## Grade the folder or download CLASS=... into OUT=results
	@$(RUN) class $(CHOICE) --out "$$OUT" -- "$${CLASS:-$${SUBMISSION:?name the class: make class CLASS=moodle.zip}}"

term: build ## Grade the term in FILE=term.toml into OUT=results
	@$(RUN) term --out "$$OUT" $(ARGS) -- "$${FILE:-term.toml}"

demo: build ## Grade the example term, and print the path of its page
	@$(RUN) term docs/example-term/term.toml --sandbox auto --out target/demo-term $(ARGS)

serve: build-server ## Run the server for the term in FILE=term.toml, keeping its work in OUT=results
	@[ -e "$${FILE:-term.toml}" ] || { echo "There is no $${FILE:-term.toml}; make one with: make init ROSTER=class.csv" >&2; exit 2; }
	@exec $(RUN) serve --out "$$OUT" $(ARGS) -- "$${FILE:-term.toml}"

invite: build-server ## Print a one-time link for each student who cannot yet sign in, as CSV
	@$(RUN) invite --out "$$OUT" $(ARGS)

publish: build-server ## Check your edits, list the marks that they move, and serve them
	@$(RUN) publish --out "$$OUT" $(ARGS)

DEMO = $(TARGET)/demo-server
DEMO_LINK = $(RUN) invite --out "$(DEMO)" $(1) | sed -n '2s/.*,//p'

demo-server: build-server ## Serve the example term, and print a link for a student, an assistant and the teacher
	@$(RUN) serve docs/example-term/term.toml --out "$(DEMO)" $(ARGS) | { \
		read -r address || exit 2; \
		echo "The example term is at $$address. Open each link in a private window of its own; Ctrl-C stops it."; \
		echo "  student:   $$($(call DEMO_LINK,student-01))"; \
		echo "  assistant: $$($(call DEMO_LINK,--role assistant assistant-1))"; \
		echo "  teacher:   $$($(call DEMO_LINK,--role teacher teacher))"; \
		cat >/dev/null; }

check: build ## Audit the course: goldens, references, right and known-wrong programs
	@$(RUN) check $(CHOICE)

review: build ## Like bless, but accept or reject each golden in cargo-insta (for students' code: gabarito review)
	@$(CARGO) insta --version >/dev/null 2>&1 || $(CARGO) install cargo-insta --locked
	@$(RUN) bless $(CHOICE) >/dev/null
	@$(CARGO) insta review --include-ignored

# One more than the cores, since some tests only wait.
test: export RUST_TEST_THREADS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
test: ## Run the tests; those that need a missing tool are skipped by name
	$(CARGO) test --locked --no-fail-fast

reference: ## Write docs/reference.md anew, from the schemas and the help
	GABARITO_WRITE_REFERENCE=1 $(CARGO) test --locked --test manual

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
	GABARITO_BUNDLED_AT="$$(date +%s)" RUSTFLAGS='-C target-feature=+crt-static -C opt-level=3' "$(MATURIN)" build --profile dist --target $(ARCH)-unknown-linux-gnu \
		--compatibility manylinux_2_17 --out dist
	tar -czf dist/$(ARCHIVE) LICENSE-MIT LICENSE-APACHE -C "$(TARGET)/$(ARCH)-unknown-linux-gnu/dist" gabarito
	cd dist && sha256sum $(ARCHIVE) >$(ARCHIVE).sha256
