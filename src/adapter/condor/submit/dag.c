#include "adapter/condor/submit/dag.h"

#include "base/text.h"

#include <string.h>

enum { MAX_INCLUDES = 100 };

#define NODE_COMMANDS "JOB FINAL PROVISIONER SERVICE SUBDAG SPLICE"
/* Those whose next word names a node. */
#define ON_NODE_COMMANDS \
	"VARS RETRY ABORT_DAG_ON PRIORITY CATEGORY PRE_SKIP DONE SAVE_POINT_FILE TOLERANCE"
#define OTHER_COMMANDS \
	"PARENT WEAK SCRIPT SUBMIT_DESCRIPTION INCLUDE MAXJOBS CONFIG DOT NODE_STATUS_FILE " \
	"JOBSTATE_LOG SET_JOB_ATTR ENV REJECT CONNECT PIN_IN PIN_OUT"
#define DAG_COMMANDS NODE_COMMANDS " " ON_NODE_COMMANDS " " OTHER_COMMANDS

struct dag_parser {
	struct submit *reader;
	struct arena *arena;
	struct dag dag;
	struct words commands, node_commands, on_node_commands;
	struct statement *deferred; /* DAGMan reads the nodes first, wherever they stand */
	size_t deferred_count, includes;
};

static void read_lines(struct dag_parser *parser, struct line_reader lines);

/* condor_submit_dag takes the file, and DAGMan then ends at once. */
#define reject(parser, rule, ...) \
	(report_raise((parser)->reader->report, VERDICT_NEVER_STARTS), \
	 submit_report((parser)->reader, rule, __VA_ARGS__))

/* The first is the command, with "_" for "-". */
static struct words words_of(const struct statement *at, struct arena *arena)
{
	struct words words = words_split(arena, at->value, " \t");

	words.items[0] = replace_one(words.items[0], "-", "_", arena);
	return words;
}

bool dag_is_dag(const char *text)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct line_reader lines = {.text = text, .at = text};
	struct statement at = {0};
	struct words words =
		submit_next_line(&lines, &at, &arena) ? words_of(&at, &arena) : (struct words){0};

	return words.count > 1 && !strchr("=@:", *words.items[1]) &&
	       words_contain_nocase(words_split(&arena, DAG_COMMANDS, " "), words.items[0]) &&
	       !(text_equal_nocase(words.items[0], "include") && strchr(at.value, ':'));
}

/* The lines up to the "}" or "@TAG" that OPENING calls for; NULL if it opens no description. */
static const char *read_description(struct dag_parser *parser, struct line_reader *lines,
				    const struct statement *at, const char *opening)
{
	const char *tag = text_after(opening, "@=");
	const char *closing = tag ? arena_printf(parser->arena, "@%s", tag) : "}";
	SCOPED(buf_fini) struct buf text = {0};

	if (!tag && *opening != '{') {
		return NULL;
	}
	for (struct statement line = {0}; submit_next_line(lines, &line, parser->arena);) {
		if (text_after(line.value, closing)) {
			buf_add(&text, "queue\n");
			return buf_finish(&text, parser->arena);
		}
		if (!text_equal_nocase(line.value, "queue")) {
			buf_printf(&text, "%s\n", line.value);
		}
	}
	reject(parser, RULE_DIRECTIVE_SYNTAX, at, "No line %s ends this description.", closing);
	return "";
}

static void take_node_options(struct dag_parser *parser, struct dag_node *node,
			      const struct statement *at, struct words words, size_t first)
{
	for (size_t i = first; i < words.count; i++) {
		if (text_equal_nocase(words.items[i], "DIR") && i + 1 < words.count) {
			node->directory = words.items[++i];
		} else if (text_equal_nocase(words.items[i], "NOOP") ||
			   text_equal_nocase(words.items[i], "DONE")) {
			node->is_skipped = true;
		} else {
			reject(parser, RULE_DIRECTIVE_SYNTAX, at,
			       "A node takes DIR, NOOP and DONE after its file, and not '%.60s'.",
			       words.items[i]);
		}
	}
}

static void take_node(struct dag_parser *parser, struct line_reader *lines,
		      const struct statement *at, struct words words)
{
	bool is_subdag = text_equal_nocase(words.items[0], "SUBDAG");
	size_t first = 1 + is_subdag;

	if (words.count < first + 2 ||
	    (is_subdag && !text_equal_nocase(words.items[1], "EXTERNAL"))) {
		reject(parser, RULE_DIRECTIVE_SYNTAX, at, "Write this as %s%s NAME FILE.",
		       words.items[0], is_subdag ? " EXTERNAL" : "");
		return;
	}
	struct dag *dag = &parser->dag;
	const char *name = words.items[first];
	const char *text = read_description(parser, lines, at, words.items[first + 1]);
	struct dag_node *node =
		map_find_or_add(&dag->nodes_by_name, parser->arena, name, sizeof *node);

	if (node->name) {
		reject(parser, RULE_CONFLICT, at, "There is a node %s on line %zu already.", name,
		       node->line);
		return;
	}
	*node = (struct dag_node){.name = name,
				  .file = text ? name : words.items[first + 1],
				  .line = at->line,
				  .is_splice = text_equal_nocase(words.items[0], "SPLICE"),
				  .follows_work = text_equal_nocase(words.items[0], "FINAL")};
	node->is_dag = is_subdag || node->is_splice;
	if (text) {
		map_enter(&dag->descriptions, parser->arena, name)->value = (void *)text;
	}
	take_node_options(parser, node, at, words, first + 2);
	*ARENA_PUSH(parser->arena, dag->nodes, dag->node_count) = node;
}

static void take_include(struct dag_parser *parser, const struct statement *at, const char *name)
{
	struct included_file file = {.doubt = "the includes are too many, or form a loop"};

	if (++parser->includes <= MAX_INCLUDES) {
		file = submit_include(parser->reader, name, false);
	}
	if (file.text) {
		read_lines(parser, (struct line_reader){file.text, file.text, 0, at});
	} else if (file.doubt) {
		parser->reader->is_incomplete = true;
		submit_report_unknown(parser->reader, at, "what this line includes: %s",
				      file.doubt);
	} else {
		reject(parser, RULE_MISSING_FILE, at, "There is no file %s to include.", name);
	}
}

static void read_lines(struct dag_parser *parser, struct line_reader lines)
{
	for (struct statement at = {0}; submit_next_line(&lines, &at, parser->arena) &&
					!submit_over_work_limit(parser->reader);) {
		struct words words = words_of(&at, parser->arena);
		const char *command = words.items[0];

		parser->reader->work += LINE_WORK + words.count;
		if (words_contain_nocase(parser->node_commands, command)) {
			take_node(parser, &lines, &at, words);
		} else if (text_equal_nocase(command, "SUBMIT_DESCRIPTION") && words.count > 2) {
			const char *text = read_description(parser, &lines, &at, words.items[2]);

			map_enter(&parser->dag.descriptions, parser->arena, words.items[1])->value =
				(void *)text;
		} else if (text_equal_nocase(command, "INCLUDE") && words.count > 1) {
			take_include(parser, &at, words.items[1]);
		} else if (words_contain_nocase(parser->commands, command)) {
			*ARENA_PUSH(parser->arena, parser->deferred, parser->deferred_count) = at;
		} else {
			const char *meant = words_nearest(parser->commands, command);

			reject(parser, RULE_DIRECTIVE_SYNTAX, &at, "DAGMan has no command '%.60s'.",
			       command)
				->fix =
				meant ? arena_printf(parser->arena, "Write %s.", meant) : NULL;
		}
	}
}

/* NULL, with a finding, if there is none. A node of a splice, as "S+A", is not looked for. */
static struct dag_node *node_named(struct dag_parser *parser, const struct statement *at,
				   const char *name)
{
	struct dag_node *node = text_equal_nocase(name, "ALL_NODES")
					? &parser->dag.all
					: map_find(&parser->dag.nodes_by_name, name);

	if (!node && !strchr(name, '+') && !parser->reader->is_incomplete) {
		reject(parser, RULE_BAD_VALUE, at, "The DAG has no node '%.60s'.", name);
	}
	return node;
}

/* TEXT is as in: APPEND a="1" b = "say \"2\"". */
static bool read_vars(struct dag_node *node, const char *text, struct arena *arena)
{
	const char *late = text_after_nocase(text, "APPEND ");
	struct native *vars = late ? &node->late_vars : &node->vars;

	text = late ? late : text_or(text_after_nocase(text, "PREPEND "), text);
	do {
		text += strspn(text, " \t");

		const char *name = arena_strndup(arena, text, strspn(text, ASCII_ALNUM "_.+"));
		struct buf value = {0};

		text += strlen(name) + strspn(text + strlen(name), " \t");
		text = text_after(text, "=");
		text = text ? text_after(text + strspn(text, " \t"), "\"") : NULL;
		for (; text && *text && *text != '"'; text++) {
			text += *text == '\\' && text[1] && strchr("\"\\", text[1]);
			buf_add_char(&value, *text);
		}
		native_add(vars, arena,
			   *name == '+' ? arena_printf(arena, "MY.%s", name + 1) : name,
			   buf_finish(&value, arena));
		if (!*name || !text || !*text++) {
			return false;
		}
	} while (*text);
	return true;
}

static void take_vars(struct dag_parser *parser, const struct statement *at, struct dag_node *node)
{
	const char *text = at->value;

	for (int word = 0; word < 2; word++) {
		text += strcspn(text, " \t");
		text += strspn(text, " \t");
	}
	if (!read_vars(node, text, parser->arena)) {
		reject(parser, RULE_DIRECTIVE_SYNTAX, at,
		       "VARS takes a node, and then name=\"value\", with the double quotes.");
	}
}

static void take_edges(struct dag_parser *parser, const struct statement *at, struct words words)
{
	size_t first = 1 + text_equal_nocase(words.items[0], "WEAK"), split = first;

	while (split < words.count && !text_equal_nocase(words.items[split], "CHILD")) {
		split++;
	}
	if (split == first || split + 1 >= words.count) {
		reject(parser, RULE_DIRECTIVE_SYNTAX, at,
		       "Write this as PARENT NODE... CHILD NODE...");
		return;
	}
	/* Many parents of many children meet in a node of no name, to keep the edges few. */
	struct dag_node *join = arena_alloc(parser->arena, sizeof *join);

	for (size_t i = first; i < words.count; i++) {
		struct dag_node *node = i == split ? NULL : node_named(parser, at, words.items[i]);
		struct dag_node *from = i < split ? node : join, *to = i < split ? join : node;

		if (node) {
			*ARENA_PUSH(parser->arena, from->children, from->child_count) = to;
			to->parent_count++;
			to->follows_work = true;
		}
	}
	if (!join->parent_count) { /* its parents were reported, or are in a splice */
		for (size_t i = 0; i < join->child_count; i++) {
			join->children[i]->parent_count--;
		}
	}
}

/* SCRIPT [DEFER STATUS TIME] [DEBUG FILE TYPE] PRE|POST|HOLD NODE PROGRAM... */
static void take_script(struct dag_parser *parser, const struct statement *at, struct words words)
{
	struct words kinds = WORDS("PRE", "POST", "HOLD");
	size_t kind = 1;

	while (kind < words.count && !words_contain_nocase(kinds, words.items[kind])) {
		kind++;
	}
	if (kind + 2 >= words.count) {
		reject(parser, RULE_DIRECTIVE_SYNTAX, at,
		       "Write this as SCRIPT PRE NODE PROGRAM, or with POST or HOLD.");
		return;
	}
	struct dag_node *node = node_named(parser, at, words.items[kind + 1]);

	if (node && text_equal_nocase(words.items[kind], "PRE")) {
		node->follows_work = true;
	}
}

static void take_deferred(struct dag_parser *parser, const struct statement *at)
{
	struct words words = words_of(at, parser->arena);
	const char *command = words.items[0];
	struct dag_node *node =
		words.count > 1 && words_contain_nocase(parser->on_node_commands, command)
			? node_named(parser, at, words.items[1])
			: NULL;

	if (text_equal_nocase(command, "PARENT") || text_equal_nocase(command, "WEAK")) {
		take_edges(parser, at, words);
	} else if (text_equal_nocase(command, "SCRIPT")) {
		take_script(parser, at, words);
	} else if (text_equal_nocase(command, "REJECT")) {
		reject(parser, RULE_DIRECTIVE_SYNTAX, at, "REJECT keeps this DAG from running.");
	} else if (node && text_equal_nocase(command, "VARS")) {
		take_vars(parser, at, node);
	} else if (node && text_equal_nocase(command, "DONE")) {
		node->is_skipped = true;
	} else if (node && text_equal_nocase(command, "RETRY") &&
		   (words.count < 3 || !known(amount_parse(words.items[2])))) {
		reject(parser, RULE_BAD_VALUE, at, "RETRY takes a node, and then a number.");
	}
}

/* Takes away the nodes that have no parent left. Any that remain are in a cycle, or behind one. */
static void check_cycles(struct dag_parser *parser)
{
	const struct dag *dag = &parser->dag;
	struct dag_node **ready = NULL;
	size_t count = 0;

	for (size_t i = 0; i < dag->node_count; i++) {
		if (!dag->nodes[i]->parent_count) {
			*ARENA_PUSH(parser->arena, ready, count) = dag->nodes[i];
		}
	}
	for (size_t i = 0; i < count; i++) {
		for (size_t k = 0; k < ready[i]->child_count; k++) {
			struct dag_node *child = ready[i]->children[k];

			if (!--child->parent_count) {
				*ARENA_PUSH(parser->arena, ready, count) = child;
			}
		}
	}
	for (size_t i = 0; i < dag->node_count; i++) {
		if (dag->nodes[i]->parent_count) {
			reject(parser, RULE_CONFLICT,
			       &(struct statement){.line = dag->nodes[i]->line},
			       "Node %s can never start: its PARENT lines lead into a cycle.",
			       dag->nodes[i]->name);
			return;
		}
	}
}

struct dag dag_read(struct submit *reader)
{
	struct arena *arena = reader->arena;
	const char *text = reader->input->text;
	struct dag_parser parser = {.reader = reader,
				    .arena = arena,
				    .commands = words_split(arena, DAG_COMMANDS, " "),
				    .node_commands = words_split(arena, NODE_COMMANDS, " "),
				    .on_node_commands = words_split(arena, ON_NODE_COMMANDS, " ")};

	read_lines(&parser, (struct line_reader){.text = text, .at = text});
	for (size_t i = 0; i < parser.deferred_count; i++) {
		take_deferred(&parser, &parser.deferred[i]);
	}
	check_cycles(&parser);
	return parser.dag;
}

struct submit_setup dag_setup(const struct dag *dag, const struct dag_node *node,
			      struct arena *arena)
{
	static const char *const counts[] = {"RETRY", "DAG_STATUS", "FAILED_COUNT", "DAGManJobId"};
	struct submit_setup setup = {0};

	native_add(&setup.macros, arena, "JOB", node->name);
	native_add(&setup.macros, arena, "NODE_NAME", node->name);
	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		native_add(&setup.macros, arena, counts[i], "0");
	}
	native_add_all(&setup.macros, arena, dag->all.vars);
	native_add_all(&setup.macros, arena, node->vars);
	native_add_all(&setup.late_macros, arena, dag->all.late_vars);
	native_add_all(&setup.late_macros, arena, node->late_vars);
	return setup;
}
