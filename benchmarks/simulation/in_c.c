/* The games of in_python.py, in C. Each NAME_total function adds up the scores of many trials. */

#include <stdint.h>

static uint64_t state = 1;

/* The upper half of SplitMix64. */
static uint32_t bits(void) {
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return (z ^ z >> 31) >> 32;
}

/* Lemire's method, which is exactly uniform. */
static int die(uint32_t sides) {
    for (;;) {
        uint64_t product = (uint64_t)bits() * sides;
        if ((uint32_t)product >= sides || (uint32_t)product >= -sides % sides) return 1 + (product >> 32);
    }
}

static int dice(int count, int sides) {
    int total = 0;
    while (count--) total += die(sides);
    return total;
}

static int attacks(int bonus, int armour) {
    int damage = 0;
    for (int swing = 0; swing < 3; swing++) {
        int roll = die(20);
        if (roll == 20 || (roll > 1 && roll + bonus >= armour)) damage += dice(roll == 20 ? 4 : 2, 6) + 3;
    }
    return damage;
}

static int duel(int knight, int armour) {
    int troll = 55;
    while (knight > 0) {
        int roll = die(20);
        if (roll >= 6) troll -= dice(roll == 20 ? 2 : 1, 10) + 5;
        if (troll <= 0) return 1;
        roll = die(20);
        if (roll == 20 || roll + 7 >= armour) knight -= dice(roll == 20 ? 4 : 2, 6) + 4;
    }
    return 0;
}

/* The first `standing` of a side are those who still stand. Gives their new number. */
static int strike(int *side, int standing, int victim, int needed) {
    int roll = die(20);
    if (roll == 20 || roll >= needed) side[victim] -= dice(roll == 20 ? 4 : 2, 6) + 3;
    if (side[victim] <= 0) side[victim] = side[--standing];
    return standing;
}

static int fight(int hit_points, int bonus) {
    int hero[] = {30, 30, 30, 30}, orc[] = {hit_points, hit_points, hit_points, hit_points}, heroes = 4, orcs = 4;
    while (heroes && orcs) {
        for (int turn = 0; turn < heroes && orcs; turn++) {
            int weakest = 0;
            for (int other = 1; other < orcs; other++)
                if (orc[other] < orc[weakest]) weakest = other;
            orcs = strike(orc, orcs, weakest, 8);
        }
        for (int turn = 0; turn < orcs && heroes; turn++) heroes = strike(hero, heroes, die(heroes) - 1, 16 - bonus);
    }
    return !orcs;
}

static int challenge(int needed, int passes) {
    int slips = 3;
    while (passes && slips) {
        if (die(20) >= needed) passes--;
        else slips--;
    }
    return !passes;
}

static int count(int pool, int needed) {
    int successes = 0;
    while (pool--) successes += die(10) >= needed;
    return successes;
}

static int keep(int pool, int kept) {
    int showing[11] = {0}, total = 0;
    while (pool--) showing[die(10)]++;
    for (int face = 10; face; face--) {
        int taken = showing[face] < kept ? showing[face] : kept;
        total += taken * face;
        kept -= taken;
    }
    return total;
}

static int explode(int pool, int sides) {
    int total = 0;
    while (pool) {
        int roll = die(sides);
        total += roll;
        pool -= roll != sides;
    }
    return total;
}

static int reroll(int pool, int needed) {
    int successes = 0;
    while (pool--) successes += die(6) >= needed || die(6) >= needed;
    return successes;
}

static int deck(int lands, int drawn) {
    int left = lands;
    for (int card = 0; card < drawn; card++) left -= die(60 - card) <= left;
    return lands - left;
}

typedef struct { int hp, ac, to_hit, die, bonus, order, spells; } Member;

/* The member from `first` up to `end` that a hero strikes, or else that an orc does. It is -1 if none stands. */
static int target_among(const Member *all, int first, int end, int is_a_hero) {
    int standing[64], count = 0, weakest = -1;
    for (int m = first; m < end; m++) {
        if (all[m].hp <= 0) continue;
        standing[count++] = m;
        if (weakest < 0 || all[m].hp < all[weakest].hp) weakest = m;
    }
    return is_a_hero || !count ? weakest : standing[die(count) - 1];
}

static int party(int orcs, int copies) {
    static const Member kinds[] = {
        {28, 18, 5, 8, 3, 1, 0}, {21, 16, 4, 6, 2, 0, 2}, {21, 15, 5, 10, 3, 3, 0}, {16, 12, 5, 10, 0, 2, 0},
        {13, 14, 4, 8, 2, 2, 0},
    };
    Member all[64];
    int heroes = 4 * copies, size = heroes + orcs, order[64];
    for (int m = 0; m < size; m++) {
        all[m] = kinds[m < heroes ? m / copies : 4];
        all[m].order += die(20);
        int place = m;
        for (; place && all[order[place - 1]].order < all[m].order; place--) order[place] = order[place - 1];
        order[place] = m;
    }
    while (target_among(all, 0, heroes, 1) >= 0) {
        for (int turn = 0; turn < size; turn++) {
            Member *me = all + order[turn];
            if (me->hp <= 0) continue;
            int fallen = me->spells ? 0 : heroes;
            while (fallen < heroes && all[fallen].hp > 0) fallen++;
            if (fallen < heroes) {
                all[fallen].hp = die(8) + 3;
                me->spells--;
                continue;
            }
            int foe = order[turn] < heroes ? target_among(all, heroes, size, 1) : target_among(all, 0, heroes, 0);
            int roll = die(20);
            if (foe >= 0 && roll + me->to_hit >= all[foe].ac) all[foe].hp -= dice(1 + (roll == 20), me->die) + me->bonus;
        }
        if (target_among(all, heroes, size, 1) < 0) break;
    }
    int standing = 0;
    while (heroes--) standing += all[heroes].hp > 0;
    return standing;
}

#define TOTAL(game) \
    int game##_total(int a, int b, int trials) { \
        int total = 0; \
        while (trials--) total += game(a, b); \
        return total; \
    }

TOTAL(attacks) TOTAL(duel) TOTAL(fight) TOTAL(count) TOTAL(keep) TOTAL(explode) TOTAL(reroll)
TOTAL(challenge) TOTAL(deck) TOTAL(party)
