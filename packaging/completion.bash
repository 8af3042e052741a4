# SPDX-License-Identifier: MIT
# Completes mockgpu and mockgpu-cc from what their --help and their lists say.

_mockgpu_commands() { "$@" --help 2>/dev/null | sed -nE 's/^  ([a-z][a-z-]*) +[A-Z].*/\1/p'; }
_mockgpu_options() {
	"$@" --help 2>/dev/null | sed -nE 's/^ {2,6}(-., )?(--?[A-Za-z][A-Za-z_-]*).*/\2/p'
}
_mockgpu_names() { "$@" 2>/dev/null | sed -nE '2,$s/^[* ]{0,2}([a-z][a-z0-9-]*)  .*/\1/p'; }

_mockgpu() {
	local word=$2 previous=$3 command=("$1") choices at=1

	[[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " == *" -- "* ]] && return
	choices=$(_mockgpu_commands "$1")
	while ((at < COMP_CWORD)) && grep -qxFe "${COMP_WORDS[at]}" <<<"$choices"; do
		command+=("${COMP_WORDS[at++]}")
		choices=$(_mockgpu_commands "${command[@]}")
	done
	# bash makes three words of --model=h100.
	[[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
	case "$previous $word ${command[*]:1}" in
	"--model "*) choices=$(_mockgpu_names "$1" models) ;;
	"--fault "*) choices=$(_mockgpu_names "$1" faults) ;;
	*" -"*) choices=$(_mockgpu_options "${command[@]}") ;;
	*" inject") choices=$(_mockgpu_names "$1" faults) ;;
	*" drill run" | *" drill play") choices=$(_mockgpu_names "$1" drill list) ;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _mockgpu mockgpu mockgpu-cc
