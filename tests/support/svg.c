/* Lines and blocks are drawn as shapes: as text, they would join only in some fonts. */
#include "tests/support/svg.h"

#include "base/buf.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <vterm.h>
#include <wchar.h>

/* In pixels. The common monospaced fonts are 0.6 of their size wide. */
enum { FONT_SIZE = 15, CELL_WIDTH = 9, CELL_HEIGHT = 19, BASELINE = 14, MARGIN = 14 };

struct cell {
	wchar_t character; /* 0 in the second half of a wide one */
	unsigned ink, paper;
	bool bold, underline;
};

struct canvas {
	unsigned ink, paper; /* by default */
	struct buf backgrounds, shapes, words;
};

/*
 * The part of a cell that a character fills. Those as wide as the cell run together, and an upright
 * line overlaps the next, so that no zoom shows a seam.
 */
static const struct block {
	wchar_t character;
	int left, top, width, height;
	const char *opacity;
} blocks[] = {
	{L'─', 0, 9, 9, 1},	   {L'━', 0, 7, 9, 5},	{L'│', 4, 0, 1, 20},
	{L'▎', 0, 0, 3, 19},	   {L'█', 0, 1, 9, 17}, {L'▒', 0, 1, 9, 17, ".5"},
	{L'░', 0, 1, 9, 17, ".2"}, {L'▁', 0, 16, 9, 2}, {L'▂', 0, 14, 9, 4},
	{L'▃', 0, 12, 9, 6},	   {L'▄', 0, 9, 9, 9},	{L'▅', 0, 7, 9, 11},
	{L'▆', 0, 5, 9, 13},	   {L'▇', 0, 3, 9, 15},
};

/* Paths from the top left of a cell. */
static const struct corner {
	wchar_t character;
	const char *path;
} corners[] = {
	{L'╭', "m4.5 19v-5q0-4.5 4.5-4.5"},
	{L'╮', "m4.5 19v-5q0-4.5-4.5-4.5"},
	{L'╰', "m4.5 0v5q0 4.5 4.5 4.5"},
	{L'╯', "m4.5 0v5q0 4.5-4.5 4.5"},
};

static const struct block *find_block(wchar_t character)
{
	for (size_t i = 0; i < COUNT_OF(blocks); i++) {
		if (blocks[i].character == character) {
			return &blocks[i];
		}
	}
	return NULL;
}

static const char *find_corner(wchar_t character)
{
	for (size_t i = 0; i < COUNT_OF(corners); i++) {
		if (corners[i].character == character) {
			return corners[i].path;
		}
	}
	return NULL;
}

/* As xterm has them; libvterm's own steps differ. */
static unsigned rgb(VTermScreen *screen, VTermColor colour)
{
	static const unsigned steps[] = {0, 95, 135, 175, 215, 255};
	unsigned index = VTERM_COLOR_IS_INDEXED(&colour) ? colour.indexed.idx : 0;

	if (index >= 232) {
		return (8 + 10 * (index - 232)) * 0x010101;
	}
	if (index >= 16) {
		index -= 16;
		return steps[index / 36] << 16 | steps[index / 6 % 6] << 8 | steps[index % 6];
	}
	vterm_screen_convert_color_to_rgb(screen, &colour);
	return (unsigned)(colour.rgb.red << 16 | colour.rgb.green << 8 | colour.rgb.blue);
}

static struct cell read_cell(const struct canvas *canvas, VTermScreen *screen, VTermPos at)
{
	VTermScreenCell cell;

	vterm_screen_get_cell(screen, at, &cell);
	unsigned ink = VTERM_COLOR_IS_DEFAULT_FG(&cell.fg) ? canvas->ink : rgb(screen, cell.fg);
	unsigned paper = VTERM_COLOR_IS_DEFAULT_BG(&cell.bg) ? canvas->paper : rgb(screen, cell.bg);

	return (struct cell){
		.character = cell.chars[0] == UINT32_MAX ? 0
			     : cell.chars[0]		 ? (wchar_t)cell.chars[0]
							 : L' ',
		.ink = cell.attrs.reverse ? paper : ink,
		.paper = cell.attrs.reverse ? ink : paper,
		.bold = cell.attrs.bold,
		.underline = cell.attrs.underline,
	};
}

/* Each draw_ function starts at CELLS[0], which is at X and Y, and returns the cells taken. */
static int draw_background(struct canvas *canvas, const struct cell *cells, int left, int x, int y)
{
	int count = 1;

	while (count < left && cells[count].paper == cells->paper) {
		count++;
	}
	if (cells->paper != canvas->paper) {
		buf_printf(&canvas->backgrounds, "<path fill=\"#%06x\" d=\"M%d %dh%dv%dH%dz\"/>\n",
			   cells->paper, x, y, count * CELL_WIDTH, CELL_HEIGHT, x);
	}
	return count;
}

static int draw_block(struct canvas *canvas, const struct cell *cells, int left, int x, int y)
{
	const struct block *block = find_block(cells->character);
	int count = 1;

	while (block->width == CELL_WIDTH && count < left &&
	       cells[count].character == cells->character && cells[count].ink == cells->ink) {
		count++;
	}
	buf_printf(&canvas->shapes, "<path fill=\"#%06x\"%s d=\"M%d %dh%dv%dH%dz\"/>\n", cells->ink,
		   block->opacity ? text(" opacity=\"%s\"", block->opacity) : "", x + block->left,
		   y + block->top, count * block->width, block->height, x + block->left);
	return count;
}

static bool continues(const struct cell *first, const struct cell *next)
{
	return next->character != L' ' && !find_block(next->character) &&
	       !find_corner(next->character) && next->ink == first->ink &&
	       next->bold == first->bold && next->underline == first->underline;
}

/* A run has single blanks at most, and is stretched to its cells whatever the font. */
static int draw_text(struct canvas *canvas, const struct cell *cells, int left, int x, int y)
{
	int count = 1;

	while (count < left && (continues(cells, &cells[count]) ||
				(cells[count].character == L' ' && count + 1 < left &&
				 continues(cells, &cells[count + 1])))) {
		count++;
	}
	buf_printf(&canvas->words, "<text x=\"%d\" y=\"%d\" textLength=\"%d\" fill=\"#%06x\"%s%s>",
		   x, y + BASELINE, count * CELL_WIDTH, cells->ink,
		   cells->bold ? " font-weight=\"bold\"" : "",
		   cells->underline ? " text-decoration=\"underline\"" : "");
	for (int i = 0; i < count; i++) {
		wchar_t character = cells[i].character;

		if (character > L'~' || character == L'<' || character == L'>' ||
		    character == L'&') {
			buf_printf(&canvas->words, "&#%d;", (int)character);
		} else if (character) {
			buf_add_char(&canvas->words, (char)character);
		}
	}
	buf_add(&canvas->words, "</text>\n");
	return count;
}

static int draw_characters(struct canvas *canvas, const struct cell *cells, int left, int x, int y)
{
	const char *corner = find_corner(cells->character);

	if (corner) {
		buf_printf(&canvas->shapes,
			   "<path fill=\"none\" stroke=\"#%06x\" d=\"M%d "
			   "%d%s\"/>\n",
			   cells->ink, x, y, corner);
	}
	if (corner || cells->character == L' ') {
		return 1;
	}
	return (find_block(cells->character) ? draw_block : draw_text)(canvas, cells, left, x, y);
}

static void draw_line(struct canvas *canvas, VTermScreen *screen, int columns, int line)
{
	struct cell *cells = arena_alloc(&test_arena, (size_t)columns * sizeof *cells);
	int y = MARGIN + line * CELL_HEIGHT;

	for (int i = 0; i < columns; i++) {
		cells[i] = read_cell(canvas, screen, (VTermPos){line, i});
		if (!cells[i].character && i > 0) {
			cells[i] = cells[i - 1];
			cells[i].character = 0;
		}
	}
	for (int i = 0; i < columns;) {
		i += draw_background(canvas, cells + i, columns - i, MARGIN + i * CELL_WIDTH, y);
	}
	for (int i = 0; i < columns;) {
		i += draw_characters(canvas, cells + i, columns - i, MARGIN + i * CELL_WIDTH, y);
	}
}

const char *svg_of_terminal(const char *output, int columns, int lines, bool light)
{
	struct canvas canvas = {.ink = light ? 0x1f2328 : 0xdde1e6,
				.paper = light ? 0xffffff : 0x16181d};
	int width = columns * CELL_WIDTH + 2 * MARGIN, height = lines * CELL_HEIGHT + 2 * MARGIN;
	VTerm *terminal = vterm_new(lines, columns);
	VTermScreen *screen = vterm_obtain_screen(terminal);

	vterm_set_utf8(terminal, 1);
	vterm_screen_enable_altscreen(screen, 1);
	vterm_screen_reset(screen, 1);
	vterm_input_write(terminal, output, strlen(output));
	for (int line = 0; line < lines; line++) {
		draw_line(&canvas, screen, columns, line);
	}
	vterm_free(terminal);
	return text("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		    "viewBox=\"0 0 %d %d\" font-size=\"%d\" font-family=\"ui-monospace,Menlo,"
		    "Consolas,'DejaVu Sans Mono','Liberation Mono',monospace\">\n"
		    "<rect width=\"100%%\" height=\"100%%\" rx=\"8\" fill=\"#%06x\"/>\n"
		    "<g shape-rendering=\"crispEdges\">\n%s</g>\n%s%s</svg>\n",
		    width, height, width, height, FONT_SIZE, canvas.paper,
		    buf_finish(&canvas.backgrounds, &test_arena),
		    buf_finish(&canvas.shapes, &test_arena),
		    buf_finish(&canvas.words, &test_arena));
}
