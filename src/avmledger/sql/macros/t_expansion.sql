-- Fisher's expansion of Student's t quantile around the normal one, z.
create macro t_expansion(z, df) as
z + (pow(z, 3) + z) / (4 * df)
+ (5 * pow(z, 5) + 16 * pow(z, 3) + 3 * z) / (96 * pow(df, 2))
+ (3 * pow(z, 7) + 19 * pow(z, 5) + 17 * pow(z, 3) - 15 * z) / (384 * pow(df, 3))
+ (79 * pow(z, 9) + 776 * pow(z, 7) + 1482 * pow(z, 5) - 1920 * pow(z, 3) - 945 * z)
/ (92160 * pow(df, 4));
