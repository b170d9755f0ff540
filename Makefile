CARGO ?= cargo
GABARITO ?= $(or $(CARGO_TARGET_DIR),target)/release/gabarito
OUT ?= results

# These reach the recipes through the environment and unexpanded, so any path works.
PASSED := SUBMISSION EXERCISE CASE CLASS FILE OUT
$(foreach name,$(PASSED),$(eval override $(name) := $$(value $(name))))
export $(PASSED)
RUN = "$(GABARITO)"
CHOICE = $${EXERCISE:+--exercise "$$EXERCISE"} $${CASE:+--case "$$CASE"} $(ARGS)

.PHONY: help build grade hunt class term demo check review test bench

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
	$(CARGO) test --locked --no-fail-fast

bench: ## Measure every figure in the docs; BENCH=runner (or load, conversation, class, term, desk, strengthen, references, same, similarity) picks one part
	$(CARGO) bench --locked $(if $(BENCH),--bench $(BENCH),--bench '*')
