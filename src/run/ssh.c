/*
 * A command's output is put between marks that carry a random token, since banners and rc files
 * print what they like. The last mark has its exit status, which ssh's own failures would hide.
 */
#include "run/ssh.h"

#include "base/clock.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* sshd allows a connection ten sessions, which two of the user's instances may be sharing. */
enum { MAX_AT_ONCE = 5, MAX_NOISE_BYTES = 1 << 20, LOGIN_MS = 5000 };

#define MISSING "missing"

struct ssh_command {
	struct ssh *ssh;
	struct arena arena;
	const char *program, *mark;
	enum { BEFORE_OUTPUT, IN_OUTPUT, AFTER_OUTPUT } place;
	struct buf held;
	child_sink *sink;
	void *context;
};

/* The shells disagree on \, ! and newlines within quotes, so those travel as printf's octal. */
const char *ssh_line(struct arena *arena, const char *script)
{
	struct buf line = {0};

	buf_add(&line, "exec /bin/sh -c 'eval \"$(printf \" ");
	for (const unsigned char *c = (const unsigned char *)script; *c; c++) {
		if (*c < 0x80 && (isalnum(*c) || strchr(" +,-./:=@_;&|<>", *c))) {
			buf_add_char(&line, (char)*c);
		} else {
			buf_printf(&line, "\\%03o", *c);
		}
	}
	buf_add(&line, "\")\"'");
	return buf_finish(&line, arena);
}

static void add_command(struct buf *script, const char *name, struct words arguments,
			struct arena *arena)
{
	if (arguments.count) {
		buf_printf(script, "%s %s; ", name, words_quote_shell(arena, arguments));
	}
}

static struct words unwanted_names(const struct ssh *ssh, const struct command_spec *command,
				   struct arena *arena)
{
	struct words names = {0};

	for (size_t i = 0; ssh->environment && ssh->environment[i]; i++) {
		const char *variable = ssh->environment[i];

		for (const char *const *prefix = command->unset_prefixes; prefix && *prefix;
		     prefix++) {
			if (text_after(variable, *prefix)) {
				words_add(&names, arena, arena_strcut(arena, variable, "="));
			}
		}
	}
	return names;
}

/* Leaves the command in "$@", and its environment set. */
static void add_preparation(struct buf *script, const struct ssh *ssh,
			    const struct command_spec *command, struct arena *arena)
{
	struct words argv = command->argv;

	add_command(script, "export", ssh->exports, arena);
	add_command(script, "unset", unwanted_names(ssh, command, arena), arena);
	add_command(script, "export", command->set_variables, arena);
	if (command->shell_fallback) {
		argv = words_split(arena, "/bin/sh -c", " ");
		words_add(&argv, arena, command->shell_fallback);
		words_add_all(&argv, arena, words_from(command->argv, 1));
	}
	add_command(script, "set --", argv, arena);
}

struct words ssh_arguments(const struct ssh *ssh, const char *flags, struct arena *arena)
{
	struct words argv = words_split(arena, arena_printf(arena, "ssh %s", flags), " ");

	words_add_all(&argv, arena, ssh->options);
	words_add_all(&argv, arena, WORDS("--", ssh->host));
	return argv;
}

/* Frees SCRIPT. */
static struct words ssh_argv(const struct ssh *ssh, const char *flags, struct buf *script,
			     bool as_login, struct arena *arena)
{
	struct words argv = ssh_arguments(ssh, flags, arena);
	const char *text = buf_finish(script, arena);

	if (as_login && ssh->has_login_shell) {
		buf_add(script, "exec \"$SHELL\" -l -c ");
		text_quote_shell(script, text);
		text = buf_finish(script, arena);
	}
	words_add(&argv, arena, ssh_line(arena, text));
	return argv;
}

/* Passes on the output so far, except an end that could be the start of a mark. */
static bool take(void *context, const char *bytes, size_t length)
{
	struct ssh_command *command = context;
	struct buf *held = &command->held;
	size_t mark_length = strlen(command->mark);

	buf_append(held, bytes, length);
	while (command->place != AFTER_OUTPUT) {
		const char *mark = memmem(held->data, held->length, command->mark, mark_length);
		size_t sure = mark ? (size_t)(mark - held->data) : held->length;

		for (size_t i = 1; !mark && i < mark_length && i <= held->length; i++) {
			if (memcmp(held->data + held->length - i, command->mark, i) == 0) {
				sure = held->length - i;
			}
		}
		if (command->place == IN_OUTPUT && sure &&
		    !command->sink(command->context, held->data, sure)) {
			return false;
		}
		buf_splice(held, 0, sure + (mark ? mark_length : 0), "");
		if (!mark) {
			break;
		}
		command->place++;
	}
	return held->length <= MAX_NOISE_BYTES;
}

/* Without the first mark nothing ran, unless the connection broke before that came back. */
static void explain_connection_error(struct ssh_command *command, struct child *child)
{
	static const char refusals[] =
		"Permission denied|Host key verification|Too many authentication";
	static const char obstacles[] =
		"connect to host|Could not resolve|kex_exchange_identification|banner exchange";
	struct ssh *ssh = command->ssh;
	const char *said = command_error_line(&command->arena, &child->end);
	bool not_begun = command->place == BEFORE_OUTPUT;
	bool refused = not_begun && text_matches(said, refusals, 0);
	bool unsent = not_begun && text_matches(child->end.error_text, obstacles, 0);
	if (refused) { /* to go on trying could get the user's address banned */
		ssh->failure = arena_printf(
			ssh->arena,
			"the connection to %s has ended, and you must log in again (%s)", ssh->host,
			said);
	}
	buf_set(&child->error_text,
		refused ? ssh->failure
			: arena_printf(&command->arena, "%s %s (%s)",
				       not_begun ? "ssh could not run a command on"
						 : "ssh lost its connection to",
				       ssh->host,
				       strstr(said, command->mark)
					       ? "no reason given"
					       : text_or(said, "no reason given")));
	child->end.how = refused || unsent ? ENDED_UNSTARTED : ENDED_CUT_OFF;
	child->end.status = ENOTCONN;
}

static void keep_marked_errors(const struct ssh_command *command, struct buf *error_text)
{
	const char *start = strstr(buf_text(error_text), command->mark);

	buf_splice(error_text, 0,
		   start ? (size_t)(start - error_text->data) + strlen(command->mark)
			 : error_text->length,
		   "");

	const char *end = strstr(buf_text(error_text), command->mark);

	if (end) {
		buf_splice(error_text, (size_t)(end - error_text->data), strlen(end), "");
	}
}

static void conclude(void *context, struct child *child)
{
	struct ssh_command *command = context;
	const char *word = command->place == AFTER_OUTPUT ? buf_text(&command->held) : "";
	bool missing = text_after(word, MISSING) != NULL;
	int64_t status = amount_scan(&word);

	if (missing || (known(status) && *word == '\n')) {
		child->end.how = missing ? ENDED_UNSTARTED : ENDED_EXITED;
		child->end.status = missing ? ENOENT : (int)min64(status, UINT8_MAX);
		keep_marked_errors(command, &child->error_text);
	} else if (child->end.how == ENDED_EXITED) {
		explain_connection_error(command, child);
	} else {
		keep_marked_errors(command, &child->error_text);
	}
	child->end.program = command->program;
	buf_fini(&command->held);
	arena_fini(&command->arena);
	free(command);
}

struct child *ssh_start(struct ssh *ssh, const struct command_spec *spec, const char *input,
			child_sink *sink, void *context)
{
	static const struct relay relay = {take, conclude, MAX_AT_ONCE};

	if (ssh->failure) {
		return child_refuse(spec, ENOTCONN, ssh->failure);
	}
	struct ssh_command *command = xcalloc(1, sizeof *command);
	struct arena *arena = &command->arena;
	struct buf script = {0};

	command->ssh = ssh;
	command->program = spec->argv.items[0];
	command->mark = arena_printf(arena, "@@%016" PRIx64 ":", clock_random());
	command->sink = sink;
	command->context = context;
	add_preparation(&script, ssh, spec, arena);
	/* The mark is built from two parts, since env and ps would print it with the command. */
	buf_printf(&script,
		   "m=@\"%s\"; printf $m; printf $m >&2; "
		   "if command -v \"$1\" >/dev/null; then \"$@\"; s=$?; else s=" MISSING "; fi; "
		   "printf $m >&2; echo $m$s",
		   command->mark + 1);

	struct command_spec carrier = {
		.argv = ssh_argv(ssh, "-T -o BatchMode=yes", &script, spec->as_login, arena),
		.deadline_ms = spec->deadline_ms + LOGIN_MS,
	};

	return child_start_relay(&carrier, input, &relay, command);
}

bool ssh_run_in_front(const struct ssh *ssh, struct words argv, struct error *err)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct buf script = {0};

	add_preparation(&script, ssh, &(struct command_spec){.argv = argv}, &arena);
	buf_add(&script, "exec \"$@\"");

	return child_run_in_front(ssh_argv(ssh, "-t", &script, true, &arena), err);
}
