name: gabarito
description: Grade a submission, with annotations on its lines and the mark in the step summary

inputs:
  submission:
    description: A file, folder or archive
    default: .
  exercise:
    description: The exercise; by default it is worked out from the submission
    default: ""
  cases:
    description: The course's folder; by default ./cases, else the bundled course
    default: ""
  lang:
    description: en or pt
    default: en
  release:
    description: The URL of a release's .tar.gz; without it, the grader is compiled once and cached
    default: ""
  sha256:
    description: The SHA-256 of that archive
    default: ""

outputs:
  score:
    description: The mark; empty while a doubt holds it
    value: ${{ steps.grade.outputs.score }}
  max-score:
    description: The most that it could be
    value: ${{ steps.grade.outputs.max-score }}

runs:
  using: composite
  steps:
    - id: version
      shell: bash
      env:
        SHA256: ${{ inputs.sha256 }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        sources=$(find Cargo.* src cases -type f -print0 | sort -z | xargs -0 sha256sum | sha256sum)
        echo "key=gabarito-$RUNNER_ARCH-${SHA256:-${sources%% *}}" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/gabarito
        key: ${{ steps.version.outputs.key }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        RELEASE: ${{ inputs.release }}
        SHA256: ${{ inputs.sha256 }}
      run: |
        if [ -n "$RELEASE" ]; then
          curl --fail --silent --show-error --location --output "$RUNNER_TEMP/gabarito.tar.gz" "$RELEASE"
          echo "$SHA256  $RUNNER_TEMP/gabarito.tar.gz" | sha256sum --check
          mkdir -p "$RUNNER_TEMP/gabarito/bin"
          tar -xzf "$RUNNER_TEMP/gabarito.tar.gz" -C "$RUNNER_TEMP/gabarito/bin" gabarito
        else
          cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/gabarito"
        fi
    # Saved before grading, because a red job saves no cache at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/gabarito
        key: ${{ steps.version.outputs.key }}
    - id: grade
      shell: bash
      env:
        SUBMISSION: ${{ inputs.submission }}
        EXERCISE: ${{ inputs.exercise }}
        CASES: ${{ inputs.cases }}
        LANGUAGE_CODE: ${{ inputs.lang }}
      run: |
        report="$RUNNER_TEMP/gabarito-report.json" status=0
        "$RUNNER_TEMP/gabarito/bin/gabarito" grade --lang "$LANGUAGE_CODE" --report "json=$report" \
          ${EXERCISE:+--exercise "$EXERCISE"} ${CASES:+--cases "$CASES"} -- "$SUBMISSION" || status=$?
        if [ "$status" -le 1 ]; then
          jq -r '"score=\(if .doubts | length > 0 then "" else .score end)", "max-score=\(.max_score)"' "$report" >>"$GITHUB_OUTPUT"
        fi
        exit "$status"
