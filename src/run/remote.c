#include "run/remote.h"

#include "base/text.h"

#include <errno.h>

static struct words in_directory(struct words argv, const char *directory, struct arena *arena)
{
	struct words wrapped = {0};

	words_add(&wrapped, arena, "sh"); /* the child's end names it after ARENA is gone */
	words_add(&wrapped, arena, "-c");
	words_add(&wrapped, arena, "cd -- \"$0\" && exec \"$@\"");
	words_add(&wrapped, arena, directory);
	words_add_all(&wrapped, arena, argv);
	return wrapped;
}

struct child *remote_start(const struct remote *remote, const struct step *step, const char *input,
			   child_sink *sink, void *context)
{
	bool is_own = text_equal(step->argv.items[0], OWN_PROGRAM);

	if (step->refusal) {
		return child_refuse(step, ENOTSUP, step->refusal);
	}
	if (!remote || (is_own && text_equal(step->argv.items[1], DOWNLOAD_ARGUMENT))) {
		return child_start(step, input, sink, context);
	}
	if (remote->rest) {
		return step->is_request
			       ? rest_start(remote->rest, step, sink, context)
			       : child_refuse(step, ENOTSUP,
					      "that is not available over REST; use --ssh");
	}
	if (remote->ssh && is_own && !step->stand_in) {
		return child_refuse(
			step, ENOTSUP,
			"that is not available over ssh; run berth on the cluster itself");
	}
	struct arena arena = {0};
	struct step sent = *step;

	if (remote->sibling) {
		sent.argv = remote->add_cluster_flag(sent.argv, remote->sibling, &arena);
	}
	if (sent.directory) {
		sent.argv = in_directory(sent.argv, sent.directory, &arena);
	}
	struct child *child = remote->ssh ? ssh_start(remote->ssh, &sent, input, sink, context)
					  : child_start(&sent, input, sink, context);

	arena_fini(&arena);
	return child;
}

bool remote_run_in_front(const struct remote *remote, struct words argv, struct error *err)
{
	struct arena arena = {0};

	if (remote->rest) {
		return error_set(err, "an interactive job cannot be run over REST; use --ssh");
	}
	if (remote->sibling) {
		argv = remote->add_cluster_flag(argv, remote->sibling, &arena);
	}
	bool ok = remote->ssh ? ssh_run_in_front(remote->ssh, argv, err)
			      : child_run_in_front(argv, err);

	arena_fini(&arena);
	return ok;
}
