name: tfci
description: Run a tfci command, and keep its store and its compiler cache between runs.
branding:
  icon: package
  color: green

inputs:
  command:
    description: What follows `tfci`, as words with blanks between them. Set TFCI under `env`.
    default: wheel
  cache:
    description: Whether to use GitHub's cache. A tag, a release and an upload never do.
    default: "true"

outputs:
  matrix:
    description: The JSON that the command `matrix` printed.
    value: ${{ steps.run.outputs.matrix }}

runs:
  using: composite
  steps:
    - name: Prepare
      id: prepare
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        CACHE: ${{ inputs.cache }}
      run: |
        read -ra words <<<"${COMMAND//$'\n'/ }"
        if [[ " ${TFCI//,/ } " == *" release "* ]]; then
          CACHE=false # A release takes nothing that another run has left.
          if [[ ${words[0]} == wheel ]] && ! command -v qemu-x86_64-static >/dev/null; then
            sudo apt-get update && sudo apt-get install --yes qemu-user-static
          fi
        fi
        if [[ $GITHUB_REF_TYPE == tag || ${words[0]} == matrix || ${words[0]} == upload ]]; then
          CACHE=false
        fi
        if [[ " ${words[*]} " == *" --attest "* ]]; then
          pipx install pypi-attestations==0.0.31
        fi
        {
          echo "cache=$CACHE"
          echo "key=tfci-$(sha256sum <<<"$TFCI $COMMAND" | cut -c-16)/"
          echo "folder=${TFCI_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/tfci}"
          echo "output=${TFCI_OUTPUT_DIR:-build_output}"
        } >>"$GITHUB_OUTPUT"

    - name: Restore earlier results, and save them at the end
      if: steps.prepare.outputs.cache == 'true'
      uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.prepare.outputs.key }}${{ github.sha }}
        restore-keys: ${{ steps.prepare.outputs.key }}
        path: |
          ${{ steps.prepare.outputs.folder }}/store
          ${{ steps.prepare.outputs.folder }}/ccache
          ${{ steps.prepare.outputs.output }}/cache

    - name: Run tfci
      id: run
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        CACHE: ${{ steps.prepare.outputs.cache }}
        TFCI_CACHE_DIR: ${{ steps.prepare.outputs.folder }}
      run: |
        read -ra words <<<"${COMMAND//$'\n'/ }"
        if [[ ${words[0]} == matrix ]]; then
          json=$("$GITHUB_ACTION_PATH/ci/tfci.sh" "${words[@]}")
          echo "matrix=$json" | tee -a "$GITHUB_OUTPUT"
        else
          "$GITHUB_ACTION_PATH/ci/tfci.sh" "${words[@]}"
        fi
        # What no run has used for a week is not carried on.
        if [[ $CACHE == true && -d $TFCI_CACHE_DIR/store ]]; then
          find "$TFCI_CACHE_DIR/store" -type f -mtime +7 -delete
        fi
