/* x times the normal distribution function, by way of tanh. */
float approximate_gelu(float x)
{
    return 0.5f * x * (1.0f + tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}
