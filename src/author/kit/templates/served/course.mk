COURSE_GOALS ?= submit enviar update atualizar test-some test-all
course_script := $(dir $(lastword $(MAKEFILE_LIST)))course.sh
export EXERCISE

# Make turns every failure into status 2. Only under --question does it pass on a 1, from a line that starts with +.
is_dry_run := $(findstring n,$(firstword -$(MAKEFLAGS)))
ifneq ($(MAKECMDGOALS),)
ifeq ($(is_dry_run)$(filter-out $(COURSE_GOALS),$(MAKECMDGOALS)),)
MAKEFLAGS += --question
run_anyway := +
endif
endif

.PHONY: $(COURSE_GOALS)
$(COURSE_GOALS):
	@$(run_anyway)sh $(course_script) $@
