#include "session/tunnel.h"

#include "base/text.h"
#include "session/state.h"

#include <string.h>

enum { DEADLINE_MS = 20000 };

const char *tunnel_login_host(const struct cluster *cluster)
{
	return cluster->remote.ssh ? cluster->remote.ssh->host : NULL;
}

/* berth's own, or else the one that the user's configuration names. */
static const char *control_path(const struct ssh *ssh, struct arena *arena)
{
	for (size_t i = 0; i < ssh->options.count; i++) {
		const char *own = text_after(ssh->options.items[i], "ControlPath=");

		if (own) {
			return own;
		}
	}
	const char *line = strstr(ssh->identity, "\ncontrolpath ");
	const char *path = line ? strchr(line, ' ') + 1 : "none";

	return arena_strcut(arena, path, "\n");
}

void tunnel_open(struct task *capture, const struct cluster *cluster, const char *forward,
		 struct arena *arena)
{
	const struct ssh *ssh = cluster->remote.ssh;
	struct command_spec command = {.deadline_ms = DEADLINE_MS};

	/* With the user's configuration, ssh would open the ports that it lists, too. */
	command_add_words(&command, arena, "ssh -F /dev/null -O forward -S");
	words_add_all(&command.argv, arena,
		      WORDS(control_path(ssh, arena),
			    arena_printf(arena, "-L127.0.0.1:%s", forward), "--", ssh->host));
	task_fini(capture);
	capture->child = child_start(&command, NULL, child_collect, &capture->output);
}
