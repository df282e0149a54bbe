#include "run/remote.h"

#include "base/text.h"

#include <errno.h>

static struct words in_directory(struct words argv, const char *directory, struct arena *arena)
{
	struct words wrapped = {0};

	/* The program is a constant, since the child's end names it after ARENA is gone. */
	words_add_all(&wrapped, arena, WORDS("sh", "-c", "cd -- \"$0\" && exec \"$@\"", directory));
	words_add_all(&wrapped, arena, argv);
	return wrapped;
}

struct child *remote_start(const struct remote *remote, const struct command_spec *command,
			   const char *input, child_sink *sink, void *context)
{
	bool is_own = text_equal(command->argv.items[0], OWN_PROGRAM);

	if (command->refusal) {
		return child_refuse(command, ENOTSUP, command->refusal);
	}
	if (!remote || (is_own && text_equal(command->argv.items[1], DOWNLOAD_ARGUMENT))) {
		return child_start(command, input, sink, context);
	}
	if (remote->rest) {
		return command->is_request
			       ? rest_start(remote->rest, command, sink, context)
			       : child_refuse(command, ENOTSUP,
					      "that is not available over REST; use --ssh");
	}
	if (remote->ssh && is_own && !command->shell_fallback) {
		return child_refuse(
			command, ENOTSUP,
			"that is not available over ssh; run berth on the cluster itself");
	}
	SCOPED(arena_fini) struct arena arena = {0};
	struct command_spec sent = *command;

	if (remote->other_cluster) {
		sent.argv = remote->add_cluster_flag(sent.argv, remote->other_cluster, &arena);
	}
	if (sent.directory) {
		sent.argv = in_directory(sent.argv, sent.directory, &arena);
	}
	return remote->ssh ? ssh_start(remote->ssh, &sent, input, sink, context)
			   : child_start(&sent, input, sink, context);
}

bool remote_run_in_front(const struct remote *remote, struct words argv, struct error *err)
{
	SCOPED(arena_fini) struct arena arena = {0};

	if (remote->rest) {
		return error_set(err, "an interactive job cannot be run over REST; use --ssh");
	}
	if (remote->other_cluster) {
		argv = remote->add_cluster_flag(argv, remote->other_cluster, &arena);
	}
	return remote->ssh ? ssh_run_in_front(remote->ssh, argv, err)
			   : child_run_in_front(argv, err);
}
