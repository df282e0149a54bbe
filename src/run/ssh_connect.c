/* Opening the connection that ssh.c's commands share. */
#include "base/map.h"
#include "base/patience.h"
#include "base/text.h"
#include "run/cache.h"
#include "run/ssh.h"

#include <inttypes.h>
#include <string.h>

/* A socket's path has 108 bytes, of which the name and ssh's own suffix take 38. */
enum { LONGEST_DIRECTORY = 64, ASKING_MS = 10000 };

/* How long the connection outlives its last command, so that the next berth finds it. */
#define PERSIST "10m"

bool ssh_init(struct ssh *ssh, struct arena *arena, const char *host, struct error *err)
{
	bool plain = *host && *host != '-';

	for (const char *c = host; *c; c++) {
		plain = plain && (unsigned char)*c > ' ' && !strchr("'\"`$\\;&<>|(){}", *c);
	}
	if (!plain) {
		return error_set(err,
				 "'%s' is not a host for ssh: give HOST, USER@HOST or a name from "
				 "~/.ssh/config",
				 host);
	}
	*ssh = (struct ssh){.host = arena_strdup(arena, host), .identity = "", .arena = arena};
	return true;
}

/* What ssh prints with FLAGS that make it connect nowhere; NULL if it fails. */
static const char *ask(const struct ssh *ssh, const char *flags)
{
	struct command_spec command = {.argv = ssh_arguments(ssh, flags, ssh->arena),
				       .deadline_ms = patience_scale(ASKING_MS)};
	struct buf said = {0};
	struct child *child = child_start(&command, NULL, child_collect, &said);
	bool ok = child_await(child) && child->end.how == ENDED_EXITED && child->end.status == 0;
	const char *text = buf_finish(&said, ssh->arena);

	child_free(child);
	return ok ? text : NULL;
}

static void add_option(struct ssh *ssh, const char *option)
{
	words_add_all(&ssh->options, ssh->arena, WORDS("-o", option));
}

/* Only the user can reach it, since its socket is as good as a login. NULL if there is none. */
static const char *socket_directory(struct arena *arena)
{
	const char *const paths[] = {cache_path(arena), cache_fallback_path(arena)};

	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		/* ssh expands % and $ in the path, and splits it at blanks. */
		if (strlen(paths[i]) <= LONGEST_DIRECTORY && !strpbrk(paths[i], "%$~\"'\\ \t\n") &&
		    cache_is_private(paths[i])) {
			return paths[i];
		}
	}
	return NULL;
}

bool ssh_connect(struct ssh *ssh, struct error *err)
{
	const char *configured = text_or(ask(ssh, "-G"), "");
	struct error cause;

	ssh->identity = arena_printf(ssh->arena, "ssh %s\n%s", ssh->host, configured);
	/* These settings are for the user's shell sessions, and would break a command. */
	add_option(ssh, "ClearAllForwardings=yes");
	if (strstr(configured, "\nremotecommand ")) {
		add_option(ssh, "RemoteCommand=none");
	}
	if (strstr(configured, "\nconnecttimeout none")) {
		add_option(ssh, "ConnectTimeout=20");
	}
	if (strstr(configured, "\ncontrolpath ") && ask(ssh, "-O check")) {
		return true; /* the user's own shared connection is open */
	}
	const char *directory = socket_directory(ssh->arena);

	if (!directory) {
		return error_set(err, "there is no private directory for ssh's socket: set "
				      "BERTH_CACHE_DIR to a short path of your own");
	}
	add_option(ssh, arena_printf(ssh->arena, "ControlPath=%s/ssh-%016" PRIx64, directory,
				     map_hash(ssh->identity)));
	add_option(ssh, "ControlMaster=auto");
	add_option(ssh, "ControlPersist=" PERSIST);
	if (strstr(configured, "\nserveraliveinterval 0")) { /* or a dead one would never end */
		add_option(ssh, "ServerAliveInterval=15");
	}
	if (ask(ssh, "-O check")) {
		return true;
	}
	struct words argv = ssh_arguments(ssh, "-T", ssh->arena);

	words_add(&argv, ssh->arena, "true");
	return child_run_prompting(argv, &cause) ||
	       error_set(err, "cannot log in to %s: %s", ssh->host, cause.text);
}
