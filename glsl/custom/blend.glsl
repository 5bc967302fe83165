// BLEND: 1 add, 2 alpha, 3 min, 4 max.
vec4 pixel(vec4 over, vec4 under) {
#if BLEND == 1
    return vec4(over.rgb + under.rgb, max(over.a, under.a));
#elif BLEND == 2
    return mix(under, vec4(over.rgb, 1), over.a);
#elif BLEND == 3
    return min(over, under);
#else
    return max(over, under);
#endif
}
