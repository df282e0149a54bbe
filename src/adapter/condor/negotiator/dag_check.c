/* The verdict on a DAG: its own text, and then each node's submit file with that node's VARS. */
#include "adapter/condor/negotiator/matching.h"
#include "adapter/condor/submit/dag.h"
#include "base/text.h"

#include <string.h>

enum { MAX_DAG_DEPTH = 10, MAX_NODES = 20000, NODES_WITH_PATHS = 50, MAX_DAG_WORK = 15 * MAX_WORK };

struct dag_check {
	struct submit *top; /* which takes the findings */
	struct map matched; /* the classes of jobs, so that each is matched once */
	struct map told;    /* so that a fault in a file that nodes share is told once */
	size_t nodes, depth, work;
};

/* A DAG file, and how it was reached. */
struct dag_place {
	struct submit *reader;
	const char *prefix; /* of its nodes' names */
	size_t line;	    /* in the top file; 0 for that file itself */
	bool follows_work;
};

static void check_dag(struct dag_check *check, const struct dag_place *place);

/* Takes what FROM found in the FILE of the node NAME. None of it stops condor_submit_dag. */
static void adopt(struct dag_check *check, const struct check_result *from, const char *name,
		  const char *file, size_t line)
{
	struct report *report = check->top->report;
	struct arena *arena = report->arena;

	for (size_t i = 0; i < from->finding_count; i++) {
		const struct finding *found = &from->findings[i];
		struct label key =
			label_printf("%s %zu %zx", found->rule, found->line,
				     (size_t)map_hash(found->line ? file : found->message));

		if (finding_is(found, RULE_ASK_LESS) || report_is_full(report) ||
		    !map_add(&check->told, arena, key.text)) {
			continue;
		}
		report_adopt(
			report,
			&(struct finding){
				.severity = found->severity,
				.rule = found->rule,
				.line = line,
				.message = arena_printf(
					arena, "Node %s, %s%s: %s", name, file,
					found->line ? label_printf(":%zu", found->line).text : "",
					found->message),
				.fix = arena_strdup(arena, found->fix),
			});
	}
	report_raise(report,
		     from->verdict == VERDICT_REFUSED ? VERDICT_NEVER_STARTS : from->verdict);
	if (from->start > report->result.start) {
		report->result.start = from->start;
	}
}

static void check_node_text(struct dag_check *check, const struct dag_place *place,
			    const struct dag_node *node, struct submit *own, const char *name)
{
	if (!node->is_dag) {
		condor_check_jobs(own->input, own->setup, own->report);
	} else if (check->depth == MAX_DAG_DEPTH) {
		submit_report_unknown(own, NULL, "what it holds: the DAGs are nested too deeply");
	} else {
		check->depth++;
		check_dag(check, &(struct dag_place){own, arena_printf(own->arena, "%s+", name),
						     place->line ? place->line : node->line,
						     own->setup->follows_work});
		check->depth--;
	}
}

static void check_node(struct dag_check *check, const struct dag_place *place,
		       const struct dag *dag, const struct dag_node *node)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct report report = report_new(&scratch);
	struct submit_setup setup = dag_setup(dag, node, &scratch);
	struct check_input input = *check->top->input;
	struct submit own = {
		.input = &input, .setup = &setup, .report = &report, .arena = &scratch};
	const char *name = arena_printf(&scratch, "%s%s", place->prefix, node->name);
	struct included_file file = {
		.text = node->is_dag ? NULL : map_find(&dag->descriptions, node->file)};

	setup.directory = node->directory ? submit_locate(place->reader, node->directory)
					  : place->reader->setup->directory;
	setup.follows_work = place->follows_work || dag->all.follows_work || node->follows_work;
	setup.skips_paths = ++check->nodes > NODES_WITH_PATHS;
	setup.work = &check->work;
	setup.matched = &check->matched;
	setup.matched_arena = check->top->arena;
	if (!file.text) {
		file = submit_include(&own, node->file, false);
	}
	if (file.text) {
		input.text = file.text;
		input.length = strlen(file.text);
		check->work += 10 * input.length;
		check_node_text(check, place, node, &own, name);
	} else if (file.doubt || (setup.follows_work && !node->is_splice)) {
		submit_report_unknown(&own, NULL, "what it asks for: %s",
				      text_or(file.doubt, "the file does not exist yet"));
	} else {
		submit_refuse(
			&own, RULE_MISSING_FILE, NULL,
			"There is no such file. DAGMan looks from where the DAG is submitted.");
	}
	adopt(check, &report.result, name, node->file, place->line ? place->line : node->line);
}

static void check_dag(struct dag_check *check, const struct dag_place *place)
{
	struct dag dag = dag_read(place->reader);

	for (size_t i = 0; i < dag.node_count; i++) {
		if (check->nodes >= MAX_NODES || check->work > MAX_DAG_WORK) {
			submit_report_unknown(
				check->top, NULL,
				"what the rest of the DAG asks: it has too many nodes or jobs");
			return;
		}
		if (!dag.nodes[i]->is_skipped) {
			check_node(check, place, &dag, dag.nodes[i]);
		}
	}
}

static enum path_kind kind_beside(const struct submit *top, const char *ending)
{
	return top->input->files->kind(arena_printf(top->arena, "%s%s", top->input->path, ending));
}

/* As DagmanUtils::ensureOutputFilesExist. */
static void check_earlier_run(struct submit *top)
{
	static const char *const endings[] = {".condor.sub", ".lib.out", ".lib.err", ".dagman.log"};
	const char *path = top->input->path;

	if (kind_beside(top, ".rescue001") == PATH_FILE) {
		submit_report(
			top, RULE_NOT_MODELLED, NULL,
			"It has a rescue file, so only the nodes that have not succeeded run.");
		return;
	}
	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		if (kind_beside(top, endings[i]) == PATH_FILE) {
			report_advise(
				top->report,
				submit_refuse(top, RULE_CONFLICT, NULL,
					      "This DAG has been submitted before, and "
					      "condor_submit_dag will not overwrite %s%s.",
					      path, endings[i]),
				"Once that run has ended, condor_submit_dag -force %s runs all "
				"of it again.",
				path);
			return;
		}
	}
}

void condor_check_dag(const struct check_input *input, struct report *report)
{
	struct submit top = {.input = input,
			     .setup = &(struct submit_setup){.directory = "."},
			     .report = report,
			     .arena = report->arena};

	check_dag(&(struct dag_check){.top = &top},
		  &(struct dag_place){.reader = &top, .prefix = ""});
	if (input->path && input->files && input->files_are_sure) {
		check_earlier_run(&top);
	}
}
