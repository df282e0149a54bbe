#include "cli/submit.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "jobs/connect.h"
#include "run/signals.h"
#include "session/multi_cluster.h"

enum { TICK_MS = 250, FIRST_POLL_MS = 2000, MAX_POLL_MS = 30000, UNATTENDED_PATIENCE_MS = 30000 };

/* With nobody at a terminal to stop it, it does not wait long for a job to start. */
static void await(struct invocation *call, struct connect *connect, const char *again)
{
	bool attended = can_ask() && !call->json;
	int64_t started_ms = clock_steady_ms(), pause_ms = FIRST_POLL_MS;
	int64_t poll_ms = started_ms + pause_ms;
	enum connect_state told = CONNECT_READING;
	const char *hint = arena_printf(
		&call->arena, " Ctrl-C stops waiting, not the job; '%s' comes back here.", again);

	signals_catch();
	while (!signals_quit() && !connect_advance(connect, call->cluster)) {
		int64_t now_ms = clock_steady_ms();
		bool queued = connect->state == CONNECT_QUEUED;

		if (queued && !attended && now_ms - started_ms > UNATTENDED_PATIENCE_MS) {
			break;
		}
		if (attended && connect->state != told) {
			output_wrapf(stderr, TONE_MUTED, 0, "%s%s", connect->news.text,
				     told ? "" : hint);
			told = connect->state;
		}
		if (now_ms >= poll_ms) {
			cluster_expire(call->cluster, WANT(SOURCE_MY_JOBS));
			pause_ms = min64(pause_ms * 5 / 4, MAX_POLL_MS);
			poll_ms = now_ms + pause_ms;
		}
		cluster_wait(call->cluster, WANT(SOURCE_MY_JOBS), -1, TICK_MS);
	}
	if (signals_quit()) {
		connect_fini(connect);
	}
	signals_release();
	signals_die_if_asked();
}

/* The command and the URL each have a line of their own, which is never wrapped. */
static void print_directions(const struct connect *connect)
{
	output_wrapped(stdout, connect->answers ? TONE_GOOD : TONE_WARNING, 0, connect->news.text);
	if (connect->has_tunnel) {
		output_wrapped(stdout, TONE_PLAIN, 0, CONNECT_TUNNEL_WORDS);
		output_line(stdout, TONE_STRONG, "%s", connect->url);
		output_wrapped(stdout, TONE_PLAIN, 0, CONNECT_ELSEWHERE_WORDS);
		output_line(stdout, TONE_PLAIN, "%s", connect->ssh);
	} else {
		output_wrapped(stdout, TONE_PLAIN, 0, CONNECT_SSH_WORDS);
		output_line(stdout, TONE_STRONG, "%s", connect->ssh);
		output_wrapped(stdout, TONE_PLAIN, 0, CONNECT_URL_WORDS);
		output_line(stdout, TONE_STRONG, "%s", connect->url);
	}
}

static enum exit_code connect_to(struct invocation *call, const char *id, bool expects_server)
{
	const char *again = arena_printf(&call->arena, "berth connect %s",
					 job_id_to_type(call->cluster, id, &call->arena));
	struct connect connect = {0};

	connect_start(&connect, call->cluster, id, expects_server);
	await(call, &connect, again);

	enum connect_state state = connect.state;

	if (call->json) {
		json_print(call, "id", text_json(connect.id), "url", text_json(connect.url), "ssh",
			   text_json(connect.ssh), "answers",
			   state == CONNECT_READY ? json_boolean(connect.answers) : json_null(),
			   "tunnel", json_boolean(connect.has_tunnel), "message",
			   text_json(connect.news.text));
	} else if (state == CONNECT_READY) {
		print_directions(&connect);
	}
	if (state == CONNECT_QUEUED) {
		output_error("%s Once it runs, '%s' shows how to reach it.", connect.news.text,
			     again);
	} else if (state != CONNECT_READY) {
		output_error("%s", connect.news.text);
	}
	connect_fini(&connect);
	if (state == CONNECT_READY) {
		return EXIT_OK;
	}
	return state == CONNECT_NO_SERVER ? EXIT_PROBLEM : EXIT_UNKNOWN;
}

void connect_after_submission(struct invocation *call, const char *script, const char *id)
{
	const char *cluster = job_id_cluster(id);

	if (call->json || !connect_is_offered_by(script)) {
		return;
	}
	if (cluster && !text_equal_nocase(cluster, cluster_name(call->cluster))) {
		output_line(stdout, TONE_PLAIN,
			    "Once it runs, 'berth connect %s' shows how to reach it.",
			    words_quote_shell(&call->arena, WORDS(id)));
	} else {
		connect_to(call, job_id_alone(id, &call->arena), true);
	}
}

static enum exit_code run(struct invocation *call)
{
	struct job_set jobs;
	enum exit_code code = find_my_job(call, &jobs);

	return code == EXIT_OK ? connect_to(call, call->operands.items[0], false) : code;
}

const struct command connect_command = {
	.name = "connect",
	.operands = "JOB",
	.summary = "how to reach a job's notebook or other server",
	.about = "Waits for the job's server, and prints the ssh command for your own computer and "
		 "the URL to open there. With --ssh, berth opens the tunnel itself.",
	.examples = "berth connect 4107\tthe command and the URL\n"
		    "berth --ssh login1 connect 4107\tfrom your own computer",
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
