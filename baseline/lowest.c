/* The yardstick for speed: `lowest` in every seat, under the presets duel and teams, with everything hard-wired.
 * It chooses each card by itself, as a strategy must, but counts only bouts and endings, and has a shuffle of its own.
 * `make bench` times durak-sim beside it.
 *
 *   cc -O3 -march=native lowest.c -o lowest
 *   ./lowest duel 1000000
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define HOT static inline __attribute__((always_inline))

enum { DECK = 36, HAND = 6, MOST_ATTACKS = 6 };

typedef uint64_t Set; /* of cards: four bits to a rank, sixes first */
static const Set CLUBS = 0x111111111;

typedef struct {
  Set top[DECK + 1]; /* top[n] is the set of the first n cards */
  Set trumps;
  int drawn;
} Stock;

typedef struct {
  long bouts, draws, first_attacker_lost;
} Counts;

HOT int size(Set cards) { return __builtin_popcountll(cards); }
HOT int lesser(int a, int b) { return a < b ? a : b; }
HOT int bit_of_lowest(Set cards) { return __builtin_ctzll(cards); }
HOT Set rank_at(int bit) { return (Set)15 << (bit & ~3); }

/* The bit of the lowest plain card, or else of the lowest trump. */
HOT int cheapest(Set cards, Set trumps) { return bit_of_lowest(cards & ~trumps ? cards & ~trumps : cards); }

/* SplitMix64, by Steele, Lea and Flood. */
HOT uint64_t random_word(uint64_t *state) {
  uint64_t word = *state += 0x9E3779B97F4A7C15;
  word ^= word >> 30, word *= 0xBF58476D1CE4E5B9;
  word ^= word >> 27, word *= 0x94D049BB133111EB;
  return word ^ word >> 31;
}

/* Each card is put at a random place among those before it. One random fraction serves six cards. */
HOT void shuffle(Stock *stock, uint64_t *state) {
  Set *cards = stock->top + 1;
  uint64_t fraction = 0;
#pragma GCC unroll 36
  for (int card = 0; card < DECK; card++) {
    if (card % 6 == 0) fraction = random_word(state);
    unsigned __int128 scaled = (unsigned __int128)fraction * (card + 1);
    fraction = (uint64_t)scaled;
    cards[card] = cards[scaled >> 64];
    cards[scaled >> 64] = (Set)1 << card;
  }
  stock->trumps = CLUBS << (bit_of_lowest(cards[DECK - 1]) & 3);
  Set so_far = 0;
#pragma GCC unroll 36
  for (int place = 0; place < DECK; place++) cards[place] = so_far |= cards[place];
}

HOT void refill(Set *hand, Stock *stock) {
  int until = lesser(stock->drawn + HAND - lesser(size(*hand), HAND), DECK);
  *hand |= stock->top[until] & ~stock->top[stock->drawn];
  stock->drawn = until;
}

/* Returns whether the defender took. The partner adds a card only when the attacker has none that fits. */
HOT bool play_bout(Set *attacker, Set *partner, Set *defender, Set trumps) {
  Set fitting = *attacker, table = 0, ranks = 0;
  int room = lesser(size(*defender), MOST_ATTACKS);
  bool takes = false;
  do {
    int attack = cheapest(fitting, trumps);
    Set card = (Set)1 << attack, answers = *defender & (CLUBS << attack | (card & trumps ? 0 : trumps));
    table |= card, ranks |= rank_at(attack), room--;
    takes = !answers;
    if (!takes) {
      int defence = cheapest(answers, trumps);
      *defender ^= (Set)1 << defence, table |= (Set)1 << defence, ranks |= rank_at(defence);
    }
    Set own = *attacker & ranks & ~table, partners = *partner & ranks & ~table;
    fitting = own ? own : partners;
  } while (!takes && fitting && room);
  if (takes) {
    for (; fitting && room; room--) {
      table |= (Set)1 << cheapest(fitting, trumps);
      Set own = *attacker & ranks & ~table;
      fitting = own ? own : *partner & ranks & ~table;
    }
    *defender |= table;
  }
  *attacker &= ~table, *partner &= ~table;
  return takes;
}

/* Seat 0 of `hands` becomes the holder of the lowest trump, or of the lowest card if nobody has one. */
HOT void deal(Set *hands, const int players, Stock *stock, uint64_t *state) {
  shuffle(stock, state);
  stock->drawn = players * HAND;
  Set dealt = stock->top[players * HAND];
  int lowest = bit_of_lowest(dealt & stock->trumps ? dealt & stock->trumps : dealt), first = 0;
  for (int seat = 1; seat < players; seat++) first += !(stock->top[seat * HAND] >> lowest & 1);
  for (int seat = 0; seat < players; seat++) {
    int at = (first + seat) % players * HAND;
    hands[seat] = stock->top[at + HAND] ^ stock->top[at];
  }
}

HOT void swap(Set *one, Set *other) {
  Set kept = *one;
  *one = *other, *other = kept;
}

/* The hands move round, so that the attacking seat is always the first and each can stay in a register. */
HOT void play_round(const int players, Stock *stock, uint64_t *state, Counts *counts) {
  Set hand[4] = {0};
  bool first_side_attacks = true;
  deal(hand, players, stock, state);
  do {
    /* A partner stands in for one who is out. */
    bool attacker_is_out = players == 4 && !hand[0], defender_is_out = players == 4 && !hand[1];
    Set attacker = attacker_is_out ? hand[2] : hand[0], partner = attacker_is_out ? 0 : hand[2];
    Set defender = defender_is_out ? hand[3] : hand[1];
    bool took = play_bout(&attacker, &partner, &defender, stock->trumps);
    hand[0] = attacker_is_out ? 0 : attacker, hand[2] = attacker_is_out ? attacker : partner;
    hand[1] = defender_is_out ? 0 : defender, hand[3] = defender_is_out ? defender : hand[3];
    if (stock->drawn < DECK) {
      refill(&hand[0], stock);
      if (players == 4) refill(&hand[2], stock), refill(&hand[3], stock);
      refill(&hand[1], stock);
    }
    if (took && players == 4) swap(&hand[0], &hand[2]), swap(&hand[1], &hand[3]);
    if (!took) {
      swap(&hand[0], &hand[1]);
      if (players == 4) swap(&hand[1], &hand[2]), swap(&hand[2], &hand[3]);
      first_side_attacks = !first_side_attacks;
    }
    counts->bouts++;
  } while (hand[0] | hand[2] && hand[1] | hand[3]);
  Set attackers = hand[0] | hand[2], defenders = hand[1] | hand[3];
  counts->draws += !attackers && !defenders;
  counts->first_attacker_lost += (first_side_attacks ? attackers : defenders) != 0;
}

int main(int count, char **words) {
  bool duel = count == 3 && !strcmp(words[1], "duel"), teams = count == 3 && !strcmp(words[1], "teams");
  long games = duel || teams ? strtol(words[2], NULL, 10) : 0;
  if (games <= 0) {
    fprintf(stderr, "Run it as: %s duel|teams GAMES\n", words[0]);
    return 2;
  }
  Stock stock = {0};
  Counts counts = {0};
  uint64_t state = 0;
  clock_t began = clock();
  for (long game = 0; duel && game < games; game++) play_round(2, &stock, &state, &counts);
  for (long game = 0; teams && game < games; game++) play_round(4, &stock, &state, &counts);
  double seconds = (clock() - began + 1.0) / CLOCKS_PER_SEC;
  printf("{\"games_per_second\": %.0f, \"bouts\": %.4f, \"draws\": %.5f, \"first_attacker_lost\": %.5f}\n", games / seconds,
         (double)counts.bouts / games, (double)counts.draws / games, (double)counts.first_attacker_lost / games);
}
