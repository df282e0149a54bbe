/* The ways to a far cluster. Nothing is sent: the only ssh is a script that prints the input. */
#include "adapter/slurm/rest/rest.h"
#include "base/text.h"
#include "run/rest.h"
#include "run/signals.h"
#include "session/login_node.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Puts the mark of the command that it is given wherever the reply says MARK. */
static const char stand_in[] = "#!/bin/sh\n"
			       "for line; do :; done\n"
			       "mark=${line#*m=@\\\\042}\n"
			       "edit=s/MARK/@${mark%%\\\\042*}/g\n"
			       "/bin/sed \"$edit\" \"${0%/*}/reply\" >&2\n"
			       "exec /bin/sed \"$edit\" \"${0%/*}/reply\"\n";

static const char *write_text(struct arena *arena, const char *name, const char *text, mode_t mode)
{
	const char *path = fuzz_write(&(struct input){text, strlen(text), arena}, name);

	require(chmod(path, mode) == 0);
	return path;
}

static void load_token(const struct input *input)
{
	const char *path = write_text(input->arena, "token", input->text, 0600);
	struct token token;
	struct error err = {""};

	if (token_load(&token, &slurm_rest_auth, input->arena, path, &err)) {
		require(*token.secret && !strpbrk(token.secret, " \r\n"));
		require(!token.user || !strpbrk(token.user, " \r\n"));
	} else {
		require(strstr(err.text, path));
	}
}

/* An address that is taken cannot be read as naming some other host. */
static void read_address(const struct input *input)
{
	const char *token = write_text(input->arena, "token", "a.b.c", 0600);
	struct rest rest;
	struct ssh ssh;
	struct error err;

	require(!rest_init(&rest, &slurm_rest_auth, input->arena, input->text, token, "alice",
			   &err) ||
		!strpbrk(rest.url, "@\\?# \r\n"));
	require(!ssh_init(&ssh, input->arena, input->text, &err) || *ssh.host != '-');
}

/* The input as a command's output, after a banner. */
static void write_reply(const struct input *input)
{
	struct buf reply = {0};

	buf_add(&reply, "Welcome @@\nMARK");
	buf_append(&reply, input->text, input->length);
	buf_add(&reply, "MARK0\n");
	fuzz_write(&(struct input){reply.data, reply.length, input->arena}, "bin/reply");
	buf_fini(&reply);
}

/* Waiting for a child means catching the signals that would have ended the fuzzer. */
static void end_if_asked(void)
{
	if (signals_quit()) {
		_Exit(EXIT_FAILURE);
	}
}

static void run_command(struct arena *arena, struct buf *output)
{
	struct ssh ssh = {.host = "far", .arena = arena};
	struct command_spec command = {.argv = words_split(arena, "true", " "),
				       .deadline_ms = 60000};
	struct child *child = ssh_start(&ssh, &command, NULL, child_collect, output);
	struct error err = {""};

	child_await(child);
	end_if_asked();
	require(command_outcome(arena, &child->end, &err) == OUTCOME_COMPLETE || err.text[0]);
	child_free(child);
}

/* Anything at all may come down the connection; and an output comes through as it is. */
static void read_connection(const struct input *input)
{
	struct buf output = {0};

	fuzz_write(input, "bin/reply");
	run_command(input->arena, &output);
	if (!memmem(input->text, input->length, "MARK", strlen("MARK"))) {
		buf_clear(&output);
		write_reply(input);
		run_command(input->arena, &output);
		require(output.length == input->length);
		require(memcmp(buf_text(&output), input->text, input->length) == 0);
	}
	buf_fini(&output);
}

static void survey_login_node(const struct input *input)
{
	struct ssh ssh = {.host = "far", .arena = input->arena};
	struct login_node node;
	struct error err = {""};

	write_reply(input);
	require((login_node_survey(&node, &ssh, &err) && node.adapter) || err.text[0]);
	end_if_asked();
}

void fuzz_set_up(void)
{
	write_text(&fuzz_arena, "bin/ssh", stand_in, 0700);
	setenv("PATH", arena_printf(&fuzz_arena, "%s/bin", getenv("HOME")), true);
	signals_catch();
	fuzz_add("token", load_token, NULL);
	fuzz_add("address", read_address, NULL);
	fuzz_add("connection", read_connection, NULL);
	fuzz_add("login", survey_login_node, NULL);
}
