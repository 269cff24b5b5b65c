/*
 * wordfreq: print the most frequent words of standard input.
 *
 * Usage: wordfreq [COUNT] < FILE
 */

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WORD 64
#define INITIAL_SLOTS 16
#define TOO_FULL(table) \
    ((table)->used * 4 >= (table)->capacity * 3)

/* A word and how often it was seen. An empty slot has no word. */
typedef struct {
    char *word;
    size_t count;
} Slot;

/* A hash table with linear probing. The capacity is a power of two. */
typedef struct {
    Slot *slots;
    size_t capacity;
    size_t used;
} Table;

/* Allocate zeroed memory, or end the program. */
static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (memory == NULL) {
        perror("wordfreq");
        exit(EXIT_FAILURE);
    }
    return memory;
}

static uint32_t hash(const char *word)
{
    uint32_t value = 17;
    for (; *word != '\0'; word++)
        value = value * 131 + (unsigned char)*word;
    return value;
}

/* Find the slot that holds the word, or the empty one where it belongs. */
static Slot *table_find(const Table *table, const char *word)
{
    size_t mask = table->capacity - 1;
    size_t at = hash(word) & mask;
    while (table->slots[at].word != NULL && strcmp(table->slots[at].word, word) != 0)
        at = (at + 1) & mask;
    return &table->slots[at];
}

/* Double the capacity and move every word to its new slot. */
static void table_grow(Table *table)
{
    Table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : INITIAL_SLOTS;
    table->slots = allocate(table->capacity, sizeof(Slot));
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].word != NULL)
            *table_find(table, old.slots[i].word) = old.slots[i];
    }
    free(old.slots);
}

/* Count one occurrence. The table keeps its own copy of the word. */
static void table_add(Table *table, const char *word)
{
    if (TOO_FULL(table))
        table_grow(table);
    Slot *slot = table_find(table, word);
    if (slot->word == NULL) {
        slot->word = strcpy(allocate(strlen(word) + 1, 1), word);
        table->used++;
    }
    slot->count++;
}

static void table_free(Table *table)
{
    for (size_t i = 0; i < table->capacity; i++)
        free(table->slots[i].word);
    free(table->slots);
}

/*
 * Read the next run of letters, in lower case, cutting it to fit.
 * Returns its length, or 0 at the end of the input.
 */
static size_t read_word(FILE *input, char word[MAX_WORD])
{
    size_t length = 0;
    int c;
    while ((c = fgetc(input)) != EOF) {
        if (isalpha(c)) {
            if (length < MAX_WORD - 1)
                word[length++] = (char)tolower(c);
        } else if (length > 0) {
            break;
        }
    }
    word[length] = '\0';
    return length;
}

/* Most frequent first, then alphabetical; empty slots last. */
static int by_frequency(const void *left, const void *right)
{
    const Slot *a = left, *b = right;
    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return a->count == 0 ? 0 : strcmp(a->word, b->word);
}

int main(int argc, char **argv)
{
    long limit = argc > 1 ? strtol(argv[1], NULL, 10) : 10;
    if (limit <= 0) {
        fprintf(stderr, "usage: %s [COUNT] < FILE\n", argv[0]);
        return 2;
    }

    Table table = {0};
    char word[MAX_WORD];
    table_grow(&table);
    while (read_word(stdin, word) > 0)
        table_add(&table, word);

    qsort(table.slots, table.capacity, sizeof(Slot), by_frequency);
    for (size_t i = 0; i < table.used && i < (size_t)limit; i++)
        printf("%7zu %s\n", table.slots[i].count, table.slots[i].word);
    table_free(&table);
    return 0;
}
