# Completes berth's commands, options and values in fish. berth works them out from its own
# table of commands, and asks no scheduler.

function __berth_complete
	set -l words (commandline --current-process --cut-at-cursor --tokenize)
	set -l typed (commandline --current-token --cut-at-cursor)
	set -l program (string replace --regex '^~' $HOME -- $words[1])
	command --query $program; or return
	set -l lines (command $program --complete $words[2..] "$typed" 2>/dev/null)
	set -l option (string match --regex -- '^--[^=]*=' "$typed")
	set -l value (string replace --regex -- '^--[^=]*=' '' "$typed")

	switch "$lines[1]"
		case files
			set --append lines (__fish_complete_path "$value")
		case directories
			set --append lines (__fish_complete_directories "$value")
	end
	string join -- \n "$option"$lines[2..]
end

complete --command berth --no-files --arguments '(__berth_complete)'
