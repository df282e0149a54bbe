#include "session/login_node.h"

#include "adapter/detect.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { DEADLINE_MS = 25000 };

/* Each item ends in NUL: the user, uid, groups and host, and then each variable. */
#define IDENTIFY "printf '%s\\000' \"$(id -un)\" \"$(id -u)\" \"$(id -Gn)\" \"$(uname -n)\"; env -0"
enum { USER_NAME, USER_ID, GROUPS, HOST_NAME, FIRST_VARIABLE };

/* Its arguments are a program, whether to ask its version, and where its configuration may be. */
#define EXAMINE \
	"examine() { p=$(command -v \"$1\"); v=; c=; " \
	"if [ -n \"$p\" ] && [ -n \"$2\" ]; then v=$(\"$p\" --version 2>&1); fi; " \
	"shift 2; for f; do if [ -r \"$f\" ]; then c=yes; fi; done; " \
	"printf '%s\\000' \"$p\" \"$v\" \"$c\"; }"
enum { PROGRAM_PATH, VERSION, CONFIGURED, ANSWERS_EACH };

/* The items that SCRIPT prints, of which there must be at least MIN_COUNT. */
static bool ask(struct ssh *ssh, const char *script, bool as_login, size_t min_count,
		struct words *items, struct error *err)
{
	struct command_spec command = {.argv = WORDS("/bin/sh", "-c", script),
				       .deadline_ms = DEADLINE_MS,
				       .as_login = as_login};
	SCOPED(buf_fini) struct buf said = {0};
	struct child *child = ssh_start(ssh, &command, NULL, child_collect, &said);
	bool ok = child_await(child) || error_set(err, "interrupted");

	child->end.program = ssh->host;
	ok = ok && command_outcome(ssh->arena, &child->end, err) == OUTCOME_COMPLETE;
	*items = words_split_nul(ssh->arena, said.data, said.length);
	child_free(child);
	return ok &&
	       (items->count >= min_count ||
		error_set(err, "%s did not run a shell command; is it a login node?", ssh->host));
}

/* What a login adds comes first. The rest is kept, since Debian's /etc/profile resets PATH. */
static const char *merged_path(char *const *plain, char *const *login, struct arena *arena)
{
	struct words kept = words_split(arena, text_variable(plain, "PATH"), ":");
	struct words added = words_split(arena, text_variable(login, "PATH"), ":");
	struct words merged = words_except(arena, added, kept);

	words_add_all(&merged, arena, kept);
	return words_join(arena, merged, ":");
}

static void export(struct ssh *ssh, const char *name, const char *value)
{
	if (value) {
		words_add_unique(&ssh->exports, ssh->arena,
				 arena_printf(ssh->arena, "%s=%s", name, value));
	}
}

/*
 * Sites often put the scheduler on the PATH only in a login shell, which is too slow to start for
 * each query. So it is started once, and the variables that the scheduler needs are passed on.
 * Returns the PATH that commands get.
 */
static const char *learn_environment(struct ssh *ssh, char *const *plain)
{
	const char *shell = strrchr(text_or(text_variable(plain, "SHELL"), ""), '/');
	struct words login = {0};
	struct error ignored;

	ssh->has_login_shell = text_listed("/bash /zsh /ksh /dash /sh", shell) &&
			       ask(ssh, "env -0", true, 1, &login, &ignored);
	ssh->environment = ssh->has_login_shell ? words_null_ended(ssh->arena, login) : plain;

	const char *path = merged_path(plain, ssh->environment, ssh->arena);

	export(ssh, "PATH", path);
	export(ssh, "LD_LIBRARY_PATH", text_variable(ssh->environment, "LD_LIBRARY_PATH"));
	for (size_t i = 0; adapters[i]; i++) {
		for (const char *const *name = adapters[i]->variables; *name; name++) {
			export(ssh, *name, text_variable(ssh->environment, *name));
		}
	}
	return path;
}

static const char *examination(struct arena *arena, size_t *count)
{
	struct buf script = {0};

	buf_add(&script, EXAMINE);
	for (*count = 0; adapters[*count]; ++*count) {
		const struct adapter *adapter = adapters[*count];

		buf_printf(&script, "; examine %s '%s' \"$%s\"", adapter->programs[0],
			   adapter->owns_version ? "yes" : "", adapter->variables[0]);
		for (const char *const *path = adapter->configuration_paths; *path; path++) {
			buf_printf(&script, " %s", *path);
		}
	}
	return buf_finish(&script, arena);
}

/* False only if the host could not be asked. */
static bool find_scheduler(struct login_node *node, struct ssh *ssh, const char *path,
			   struct error *err)
{
	const char *name =
		text_or(getenv(SCHEDULER_VARIABLE),
			text_or(text_variable(ssh->environment, SCHEDULER_VARIABLE), NULL));
	struct words answers;
	size_t count;
	const char *script = examination(ssh->arena, &count);
	struct installation *installed = arena_alloc(ssh->arena, count * sizeof *installed);

	if (name) {
		node->adapter = detect_named(name, ssh->arena, err);
		return true;
	}
	if (!ask(ssh, script, false, count * ANSWERS_EACH, &answers, err)) {
		return false;
	}
	for (size_t i = 0; i < count; i++) {
		const char *const *answer = &answers.items[i * ANSWERS_EACH];

		installed[i] = (struct installation){text_or(answer[PROGRAM_PATH], NULL),
						     *answer[CONFIGURED] != '\0', answer[VERSION]};
	}
	node->adapter = detect_scheduler(
		&(struct detect_input){ssh->host, path, ssh->environment, installed, NULL},
		ssh->arena, err);
	return true;
}

bool login_node_survey(struct login_node *node, struct ssh *ssh, struct error *err)
{
	struct words items;

	if (!ask(ssh, IDENTIFY, false, FIRST_VARIABLE, &items, err)) {
		return false;
	}
	*node = (struct login_node){
		.name = items.items[HOST_NAME],
		.user = {.name = items.items[USER_NAME],
			 .uid = amount_parse(items.items[USER_ID]),
			 .groups = words_split(ssh->arena, items.items[GROUPS], " ")},
	};
	return find_scheduler(
		node, ssh,
		learn_environment(ssh, words_null_ended(ssh->arena, items) + FIRST_VARIABLE), err);
}
