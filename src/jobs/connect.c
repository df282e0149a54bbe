#include "jobs/connect.h"

#include "base/clock.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "model/job_lookup.h"
#include "session/multi_cluster.h"
#include "session/polling_floor.h"
#include "session/tunnel.h"

#include <inttypes.h>
#include <string.h>

enum {
	PAUSE_MS = 1000,
	SETUP_PATIENCE_S = 180, /* for modules to load and a notebook to start */
	OTHER_PATIENCE_S = 10,	/* for a job that may have no server at all */
	CLOCK_SKEW_S = 300,
	LOG_BYTES = 1 << 18,
	LOCAL_PORTS_TRIED = 20,
};

/* Below the home directory. XDG_STATE_HOME is not used, since a job may not inherit it. */
#define SERVERS ".local/state/berth/servers/"

/* Each item starts with a NUL. The token passes only through a pipe. */
static const char read_files[] =
	"item() { printf '\\000'; \"$@\" 2>/dev/null; }; "
	"item eval 'hostname -f || uname -n'; item echo \"${SSH_CONNECTION-}\"; "
	"cd ~/" SERVERS "\"$1\" 2>/dev/null || exit 0; "
	"item date -r address +%s; item head -c 2000 address; item head -c 200 token; exit 0";

enum { ITEM_NAME, ITEM_CONNECTION, ITEM_WRITTEN, ITEM_ADDRESS, ITEM_TOKEN, ITEM_COUNT };

static const char knock[] = "exec timeout 5 bash -c ': <\"/dev/tcp/$0/$1\"' \"$1\" \"$2\"";

bool connect_is_offered_by(const char *script)
{
	return script && strstr(script, SERVERS);
}

static PRINTF_LIKE(3, 4) void tell(struct connect *connect, enum connect_state state,
				   const char *format, ...)
{
	va_list args;

	va_start(args, format);
	error_format(&connect->news, "%s", arena_vprintf(&connect->round, format, args));
	va_end(args);
	connect->state = state;
}

void connect_start(struct connect *connect, struct cluster *cluster, const char *id,
		   bool expects_server)
{
	connect->id = arena_strdup(&connect->arena, id);
	connect->expects_server = expects_server;
	if (cluster_mode(cluster) == CLUSTER_LIVE) {
		tell(connect, CONNECT_READING, "Looking for job %s.", id);
		cluster_read_fresh(cluster, WANT(SOURCE_MY_JOBS));
	} else {
		tell(connect, CONNECT_UNKNOWN,
		     "berth can connect to a job only on a live cluster.");
	}
}

void connect_fini(struct connect *connect)
{
	task_fini(&connect->capture);
	log_close(&connect->log);
	arena_fini(&connect->round);
	arena_fini(&connect->arena);
	*connect = (struct connect){0};
}

/* The job if it runs. Otherwise NULL, and the state says why. */
static const struct job *running_job(struct connect *connect, const struct cluster *cluster,
				     struct arena *scratch)
{
	struct facts facts = cluster_facts(cluster);
	struct source_status queue = cluster_source_status(cluster, SOURCE_MY_JOBS);
	struct job_set jobs = lookup_mine(&facts, connect->id, scratch);
	const struct job *job = jobs.count ? jobs.items[0] : NULL;
	const char *typed = job_id_to_type(cluster, connect->id, scratch);

	for (size_t i = 0; i < jobs.count; i++) {
		if (jobs.items[i]->state == JOB_RUNNING) {
			return jobs.items[i];
		}
	}
	if (queue.error || (!job && queue.caveat)) {
		tell(connect, CONNECT_UNKNOWN, "The state of job %s is unknown: %s.", connect->id,
		     text_or(queue.error, queue.caveat));
	} else if (!job || job_has_ended(job) || job->state == JOB_ENDING) {
		tell(connect, CONNECT_NO_SERVER,
		     "Job %s has ended%s%s. 'berth logs %s' shows what it printed.", connect->id,
		     job && job_has_ended(job) ? ": " : "",
		     job && job_has_ended(job) ? job_outcome(job).text : "", typed);
	} else if (job->stuck || job_awaits_release(job)) {
		tell(connect, CONNECT_NO_SERVER,
		     "Job %s is %s, and will not start by itself; see 'berth why %s'.", connect->id,
		     job_state_word(job), typed);
	} else {
		tell(connect, CONNECT_QUEUED, "Job %s is %s.", connect->id, job_state_word(job));
	}
	return NULL;
}

static void run_script(struct connect *connect, struct cluster *cluster, enum connect_step step,
		       const char *script, const char *first, const char *second)
{
	struct command_spec command = {0};

	capture_plan_shell(&command, &connect->round, script);
	words_add_all(&command.argv, &connect->round, WORDS(first, second));
	capture_start(&connect->capture, cluster, &command, NULL);
	connect->step = step;
}

static void start_round(struct connect *connect, struct cluster *cluster, const struct job *job)
{
	const char *id = text_or(job_detail_of(job)->number, job->id);

	arena_fini(&connect->round);
	connect->address = (struct server_address){0};
	run_script(connect, cluster, STEP_FILES, read_files, arena_strcut(&connect->round, id, "."),
		   "");
}

static void open_log(struct connect *connect, struct cluster *cluster, const struct job *job,
		     bool errors)
{
	log_open(&connect->log, cluster, job, errors);
	connect->has_asked_log = false;
	connect->step = STEP_LOG;
}

static void open_tunnel(struct connect *connect, const struct cluster *cluster)
{
	tunnel_open(&connect->capture, cluster,
		    arena_printf(&connect->round, "%" PRId64 ":%s:%" PRId64, connect->local_port,
				 connect->address.host, connect->address.port),
		    &connect->round);
	connect->step = STEP_TUNNEL;
}

static void conclude(struct connect *connect, const struct cluster *cluster, const struct job *job)
{
	struct arena *arena = &connect->arena;
	const char *node = NULL;

	if (server_is_on_loopback(connect->address)) {
		node = arena_printf(
			arena, "%s@%s", cluster_facts(cluster).user->name,
			hostlist_count(job->nodes) > 0 ? hostlist_first(arena, job->nodes) : "");
	}
	connect->ssh = server_ssh_command(connect->address, connect->local_port, connect->login,
					  node, arena);
	connect->url = server_local_url(connect->address, connect->local_port, arena);
	if (node) {
		tell(connect, CONNECT_READY,
		     "The server of job %s listens only on its own node, so ssh must log in there.",
		     connect->id);
	} else {
		tell(connect, CONNECT_READY, "The server of job %s %s.", connect->id,
		     connect->answers ? "is ready" : "does not answer the login node yet");
	}
}

static void take_address(struct connect *connect, const struct cluster *cluster,
			 const struct job *job)
{
	connect->local_port = server_local_port(connect->address);
	if (tunnel_login_host(cluster) && !server_is_on_loopback(connect->address)) {
		open_tunnel(connect, cluster);
	} else {
		conclude(connect, cluster, job);
	}
}

/* Tries again in a while, unless the job has had time enough. */
static void end_round(struct connect *connect, const struct cluster *cluster, const struct job *job)
{
	bool expects = connect->expects_server || connect->address.host ||
		       text_equal(job->name, "notebook");
	int64_t waited_s = (clock_steady_ms() - connect->running_since_ms) / 1000;

	if (max64(job->elapsed_s, waited_s) < (expects ? SETUP_PATIENCE_S : OTHER_PATIENCE_S)) {
		tell(connect, CONNECT_STARTING, "Job %s has started; waiting for its server.",
		     connect->id);
		connect->step = STEP_PAUSE;
		connect->next_ms = clock_steady_ms() + PAUSE_MS + waited_s * PAUSE_MS / 20;
	} else if (connect->address.host) {
		take_address(connect, cluster, job);
	} else {
		tell(connect, CONNECT_NO_SERVER,
		     "Job %s has left no server's address in your home directory or its log. "
		     "'berth new --template notebook' makes a job that does.",
		     connect->id);
	}
}

/* The login node cannot knock at another node's loopback. */
static void try_address(struct connect *connect, struct cluster *cluster, const struct job *job)
{
	if (server_is_on_loopback(connect->address)) {
		take_address(connect, cluster, job);
	} else {
		run_script(connect, cluster, STEP_KNOCK, knock, connect->address.host,
			   arena_printf(&connect->round, "%" PRId64, connect->address.port));
	}
}

static void take_files(struct connect *connect, struct cluster *cluster, const struct job *job)
{
	struct arena *arena = &connect->round;
	const char *at = buf_text(&connect->capture.output),
		   *end = at + connect->capture.output.length;
	const char *items[ITEM_COUNT];
	struct error err;

	if (!capture_succeeded(&connect->capture, &err)) {
		tell(connect, CONNECT_UNKNOWN, "berth could not look for the job's server: %s.",
		     err.text);
		return;
	}
	for (size_t i = 0; i < ITEM_COUNT; i++) {
		at += strlen(at);
		at += at < end;
		items[i] = text_trim(arena_strdup(arena, at));
	}
	connect->login = tunnel_login_host(cluster)
				 ? (struct ssh_login){tunnel_login_host(cluster), UNKNOWN}
				 : server_login(cluster_facts(cluster).user->name,
						cluster_profile(cluster)->login_host,
						items[ITEM_NAME], items[ITEM_CONNECTION], arena);
	/* An older address was left by an earlier run, or by another job that had this id. */
	if (amount_parse(items[ITEM_WRITTEN]) >= max64(job->start_s, CLOCK_SKEW_S) - CLOCK_SKEW_S) {
		connect->address = server_address_parse(
			arena_printf(arena, "%s%s%s", items[ITEM_ADDRESS],
				     *items[ITEM_TOKEN] ? "?token=" : "", items[ITEM_TOKEN]),
			arena);
	}
	if (connect->address.host) {
		try_address(connect, cluster, job);
	} else {
		open_log(connect, cluster, job, true);
	}
}

/* A server that a job starts in its own way prints its address, most often on standard error. */
static bool read_log(struct connect *connect, struct cluster *cluster, const struct job *job)
{
	struct log *log = &connect->log;

	if (!connect->has_asked_log) {
		if (!log_locate(log, job)) {
			return false;
		}
		log_ask(log, 0, LOG_BYTES);
		connect->has_asked_log = true;
	}
	if (!log_collect(log)) {
		return false;
	}
	connect->address = server_address_in_log(buf_text(&log->piece), job, &connect->round);
	if (connect->address.host) {
		try_address(connect, cluster, job);
	} else if (log->errors) {
		open_log(connect, cluster, job, false);
	} else {
		end_round(connect, cluster, job);
	}
	return true;
}

static void take_tunnel(struct connect *connect, const struct cluster *cluster,
			const struct job *job)
{
	int64_t first_port = server_local_port(connect->address);
	struct error err;

	connect->has_tunnel = capture_succeeded(&connect->capture, &err);
	if (connect->has_tunnel) {
		conclude(connect, cluster, job);
	} else if (connect->capture.child->end.how == ENDED_EXITED &&
		   ++connect->local_port < first_port + LOCAL_PORTS_TRIED) {
		open_tunnel(connect, cluster);
	} else {
		connect->local_port = first_port;
		conclude(connect, cluster, job);
		tell(connect, CONNECT_READY, "berth could not open a tunnel to job %s: %s.",
		     connect->id, err.text);
	}
}

/* False if it has to wait. */
static bool take_step(struct connect *connect, struct cluster *cluster, const struct job *job)
{
	struct error ignored;

	if (connect->step == STEP_LOG) {
		return read_log(connect, cluster, job);
	}
	if (connect->step == STEP_PAUSE ? clock_steady_ms() < connect->next_ms
					: !task_has_ended(&connect->capture)) {
		return false;
	}
	if (connect->step == STEP_PAUSE) {
		start_round(connect, cluster, job);
	} else if (connect->step == STEP_FILES) {
		take_files(connect, cluster, job);
	} else if (connect->step == STEP_TUNNEL) {
		take_tunnel(connect, cluster, job);
	} else {
		connect->answers = capture_succeeded(&connect->capture, &ignored);
		(connect->answers ? take_address : end_round)(connect, cluster, job);
	}
	return true;
}

bool connect_advance(struct connect *connect, struct cluster *cluster)
{
	if (connect->state >= CONNECT_READY) {
		return true;
	}
	if (connect->state == CONNECT_READING &&
	    !cluster_has_answered(cluster, WANT(SOURCE_MY_JOBS))) {
		return false;
	}
	SCOPED(arena_fini) struct arena scratch = {0};
	const struct job *job = running_job(connect, cluster, &scratch);

	if (job && !connect->running_since_ms) {
		connect->running_since_ms = clock_steady_ms();
	}
	while (job && connect->state < CONNECT_READY && take_step(connect, cluster, job)) {
	}
	if (!job || connect->state >= CONNECT_READY) { /* a requeued job starts over */
		task_fini(&connect->capture);
		log_close(&connect->log);
		arena_fini(&connect->round);
		connect->step = STEP_PAUSE;
		connect->running_since_ms = 0;
	}
	return connect->state >= CONNECT_READY;
}
