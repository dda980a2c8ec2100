package main

import (
	"slices"
	"strings"
	"text/template"

	"github.com/alecthomas/kong"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return `Add the matching line to your shell's startup file.

Examples:

	source <(simulate completion bash)
	source <(simulate completion zsh)
	simulate completion fish | source`
}

func (cmd *completionCommand) Run(c *console, parsed *kong.Context) error {
	script, err := template.New(cmd.Shell).Funcs(template.FuncMap{
		"join":  func(words []string) string { return strings.Join(words, " ") },
		"flags": listFlags, "choices": listEnumValues,
		// Help strings appear inside single quotes, and in zsh also inside brackets.
		"plain": strings.NewReplacer("'", "’", "[", "(", "]", ")", `\`, "/").Replace,
	}).Parse(completionScripts[cmd.Shell])
	if err != nil {
		return err
	}
	return script.Execute(c.out, parsed.Model)
}

// listFlags returns the visible flags of command, and --help.
func listFlags(command *kong.Node) []*kong.Flag {
	flags := slices.DeleteFunc(slices.Clone(command.Flags), func(f *kong.Flag) bool { return f.Hidden })
	return append(flags, command.Parent.Flags[0])
}

// listEnumValues returns the values of an enum flag or argument.
func listEnumValues(v *kong.Value) []string {
	return slices.DeleteFunc(v.EnumSlice(), func(word string) bool { return word == "" })
}

var completionScripts = map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}

// In each script, a first argument that is not a command name is an argument of the default command.

const bashCompletion = `_simulate() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} command={{.DefaultCmd.Name}} flags choices
  local commands='{{range .Children}}{{.Name}} {{end}}'
  [[ $word == = ]] && word=
  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD-2]}
  [[ $COMP_CWORD -gt 1 && " $commands" == *" ${COMP_WORDS[1]} "* ]] && command=${COMP_WORDS[1]}
  case $command in
{{- range .Children}}
    {{.Name}}) flags='{{range flags .}}--{{.Name}} {{end}}'{{range .Positional}}{{with choices .}} choices='{{join .}}'{{end}}{{end}} ;;
{{- end}}
  esac
  case "$command $before" in
{{- range $command := .Children}}{{range $flag := flags .}}{{with choices .Value}}
    '{{$command.Name}} --{{$flag.Name}}') choices='{{join .}}' ;;
{{- end}}{{end}}{{end}}
  esac
  [[ $COMP_CWORD -eq 1 ]] && choices=$commands flags="$flags --version"
  [[ $word == -* ]] && choices=$flags
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
  if [[ $COMP_CWORD -eq 1 && ${#COMPREPLY[@]} -gt 0 ]]; then
    while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$word")
  fi
}
complete -o default -o filenames -F _simulate simulate
`

const zshCompletion = `#compdef simulate
_simulate() {
  local command={{.DefaultCmd.Name}}
  local -a commands=({{range .Children}}
    '{{.Name}}:{{plain .Help}}'{{end}}
  )
  if (( CURRENT == 2 )); then
    _describe command commands
  elif (( ${commands[(I)${(b)words[2]}:*]} )); then
    command=$words[2]
    shift words
    (( CURRENT-- ))
  fi
  case $command in
{{- range .Children}}
    {{.Name}}) _arguments{{range flags .}} \
      '*--{{.Name}}{{if not .IsBool}}={{end}}[{{plain .Help}}]{{if not .IsBool}}:value:{{with choices .Value}}({{join .}}){{else}}_files{{end}}{{end}}'
      {{- end}}{{range .Positional}} \
      '*:{{.Name}}:{{with choices .}}({{join .}}){{else}}_files{{end}}'{{end}} ;;
{{- end}}
  esac
}
if [[ $funcstack[1] == _simulate ]]; then _simulate "$@"; else compdef _simulate simulate; fi
`

const fishCompletion = `function __simulate_runs
    set -l command (commandline -opc)[2]
    contains -- "$command"{{range .Children}} {{.Name}}{{end}}; or set command {{.DefaultCmd.Name}}
    test $command = $argv[1]
end
{{- range $command := .Children}}
complete -c simulate -n 'test (count (commandline -opc)) -eq 1' -a {{.Name}} -d '{{plain .Help}}'
{{- range flags .}}
complete -c simulate -n '__simulate_runs {{$command.Name}}' -l {{.Name}}{{if not .IsBool}}{{with choices .Value}} -xa '{{join .}}'{{else}} -r{{end}}{{end}} -d '{{plain .Help}}'
{{- end}}
{{- range .Positional}}{{with choices .}}
complete -c simulate -n '__simulate_runs {{$command.Name}}' -fa '{{join .}}'
{{- end}}{{end}}
{{- end}}
`
