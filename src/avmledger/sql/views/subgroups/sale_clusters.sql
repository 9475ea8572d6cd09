-- One row per sale that shares a cluster, such as a building, with another sale.
create view sale_clusters as
select
    run_id,
    sale_no,
    cluster_no
from stored_clusters;
